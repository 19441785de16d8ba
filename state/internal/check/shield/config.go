package shield

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
)

// restoreConfig puts a config file back, but for the changes that may stay.
func (r *restorer) restoreConfig(ctx context.Context, path string) error {
	then := r.before.Files[path]
	now, err := readFile(path)
	if err != nil || now.equal(then) {
		return err
	}
	old, oldErr := r.home.Config().Parse(ctx, then.Data)
	current, currentErr := r.home.Config().Parse(ctx, now.Data)
	if oldErr != nil || currentErr != nil {
		r.name("git's config")
		return r.replace(path, now, then)
	}
	var staying, going []string
	byUser := r.writtenAfterKill(path)
	for _, key := range old.Differences(current) {
		if isBookkeeping(key, old) || byUser && !choosesHooks(key) {
			staying = append(staying, key)
		} else {
			going = append(going, key)
		}
	}
	if len(going) == 0 {
		if now.Mode.IsRegular() && then.Exists && !byUser {
			return os.Chmod(path, then.Mode)
		}
		return nil
	}
	if len(staying) > 0 {
		then.Data, err = r.withKeys(ctx, then.Data, staying, current)
		if err != nil {
			return err
		}
		then.Exists = true
		then.Mode = now.Mode
	}
	// Read again, so that what is saved includes a change of the last moment.
	now, err = readFile(path)
	if err != nil {
		return err
	}
	r.name(going...)
	return r.replace(path, now, then)
}

// isBookkeeping reports whether a key is one that git itself writes in the course of a day's work, as on `push -u`,
// `remote add` or `submodule update`. Somebody may well run those during a long check, and notch does too.
func isBookkeeping(key string, old git.Settings) bool {
	section, _, _ := strings.Cut(key, ".")
	if section == "remote" {
		return old[key] == nil
	}
	return slices.Contains([]string{"branch", "submodule", "extensions", "lfs"}, section) ||
		key == "core.repositoryformatversion" || strings.HasPrefix(key, "core.sparsecheckout") || key == "index.sparse"
}

func choosesHooks(key string) bool { return key == "core.hookspath" || strings.HasPrefix(key, "hook.") }

// withKeys returns the text of a config file in which the keys have their values in settings.
func (r *restorer) withKeys(ctx context.Context, text []byte, keys []string, settings git.Settings) ([]byte, error) {
	folder, err := os.MkdirTemp(filepath.Dir(r.saveIn), "draft")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "config")
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return nil, err
	}
	for _, key := range keys {
		if err := r.home.Config().SetInFile(ctx, draft, key, settings[key]); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(draft)
}
