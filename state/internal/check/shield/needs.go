package shield

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/notch/notch/internal/disk"
)

// HookNeeds describes how home's git hooks depend on a folder, and would break if it were deleted.
type HookNeeds struct {
	// HooksPath is where core.hooksPath leads in the folder, relative to it. It is "" when it leads elsewhere.
	HooksPath string
	// Hooks are the names of the hooks that link into the folder, or name a path in it.
	Hooks []string
	// Install is the command with which their manager writes them again, or "" when it is not known.
	Install string
}

// HookNeedsOf returns how home's hooks depend on a folder. While a check is running it examines the baseline, since any
// later change will be undone.
func (s Shield) HookNeedsOf(ctx context.Context, folder string) (HookNeeds, error) {
	turn, err := s.lockBaseline()
	if err != nil {
		return HookNeeds{}, err
	}
	defer turn.Close()
	b, err := s.load()
	if errors.Is(err, fs.ErrNotExist) {
		b, err = takeBaseline(ctx, s.Home)
	}
	if err != nil {
		return HookNeeds{}, err
	}
	// The last folder is the one from which git runs hooks.
	active := b.Folders[len(b.Folders)-1]
	if name, inside := disk.Within(folder, active); inside && b.HooksPath != "" {
		return HookNeeds{HooksPath: name}, nil
	}
	// The folder of task 1 must not match that of task 10.
	mention := regexp.MustCompile(regexp.QuoteMeta(folder) + `($|[/\s"';)])`)
	var needs HookNeeds
	for _, path := range b.paths() {
		name := filepath.Base(path)
		if filepath.Dir(path) != active || !hookName().MatchString(name) || filepath.Ext(name) != "" {
			continue
		}
		target := resolved(path)
		text := b.Files[target].Data
		if mention.MatchString(target) || mention.Match(text) {
			needs.Hooks = append(needs.Hooks, name)
			needs.Install = cmp.Or(needs.Install, installCommand(string(text), folder))
		}
	}
	return needs, nil
}

// installCommand tells a hook's manager by the hook's text.
func installCommand(text, folder string) string {
	switch {
	case strings.Contains(text, "lefthook") && strings.Contains(text, filepath.Join(folder, "node_modules")):
		return "npx lefthook install"
	case strings.Contains(text, "lefthook"):
		return "lefthook install"
	case strings.Contains(text, "pre-commit.com"):
		return "pre-commit install"
	}
	return ""
}
