package shield

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// restorer puts one baseline back.
type restorer struct {
	Repair
	home   git.Checkout
	before baseline
	// ended is a time by which a killed check had certainly stopped. It is zero for a check that ended normally.
	ended  time.Time
	saveIn string
}

func (r *restorer) restore(ctx context.Context) error {
	// The config goes first, since git may not run with a broken one.
	for _, path := range r.before.Configs {
		if err := r.restoreConfig(ctx, path); err != nil {
			return err
		}
	}
	for _, path := range r.before.paths() {
		if slices.Contains(r.before.Configs, path) {
			continue
		}
		if err := r.restoreFile(ctx, path); err != nil {
			return err
		}
	}
	// New files are removed last, after their folders have been restored.
	for _, path := range slices.Backward(r.before.hooks()) {
		if err := r.restoreFile(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) restoreFile(ctx context.Context, path string) error {
	then := r.before.Files[path]
	now, err := readFile(path)
	if err != nil || now.equal(then) || r.writtenAfterKill(path) || r.isCommitted(ctx, path) {
		return err
	}
	if !now.Exists && r.killedIn(path) {
		// A user who killed a hanging hook and then deleted it must not get it back.
		return nil
	}
	if !then.Exists && now.Mode.IsDir() {
		// This fails, as intended, if the folder is not empty: its hooks are restored separately, and other files are
		// not the shield's.
		_ = os.Remove(path)
		return nil
	}
	r.name(filepath.Base(path))
	return r.replace(path, now, then)
}

func (r *restorer) name(names ...string) {
	for _, name := range names {
		if !slices.Contains(r.Names, name) {
			r.Names = append(r.Names, name)
		}
	}
}

// writtenAfterKill reports whether the file is newer than a killed check, and so is the user's.
func (r *restorer) writtenAfterKill(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !r.ended.IsZero() && info.ModTime().After(r.ended)
}

// killedIn reports whether the file is the hook that was running at a kill.
func (r *restorer) killedIn(path string) bool {
	return !r.ended.IsZero() && r.before.ForCheckout && filepath.Base(path) == "post-checkout"
}

// isCommitted reports whether home tracks the hook as it is now. A commit has then changed it, and no check.
func (r *restorer) isCommitted(ctx context.Context, path string) bool {
	name, err := filepath.Rel(r.home.Root, path)
	if err != nil || !filepath.IsLocal(name) {
		return false
	}
	name = filepath.ToSlash(name)
	tracked, err := r.home.Tracked(ctx, name)
	if err != nil || !slices.Contains(tracked, name) {
		return false
	}
	changed, err := r.home.StatusOf(ctx, name)
	return err == nil && len(changed) == 0
}

// replace saves what is at the path now, and puts the other there.
func (r *restorer) replace(path string, now, then file) error {
	if now.Mode.IsDir() && then.Mode.IsDir() {
		return os.Chmod(path, then.Mode)
	}
	if now.Exists {
		if err := r.save(path, now); err != nil {
			return err
		}
	}
	if !now.Mode.IsRegular() || !then.Exists || !then.Mode.IsRegular() {
		if err := disk.IgnoreAbsence(os.Remove(path)); err != nil {
			return err
		}
	}
	return write(path, then)
}

func (r *restorer) save(path string, now file) error {
	if r.Saved == "" {
		if err := os.MkdirAll(r.saveIn, 0o777); err != nil {
			return err
		}
		folder, err := os.MkdirTemp(r.saveIn, time.Now().UTC().Format("20060102-150405-"))
		if err != nil {
			return err
		}
		r.Saved = folder
	}
	target := filepath.Join(r.Saved, filepath.Base(path))
	for n := 2; disk.Exists(target); n++ {
		target = filepath.Join(r.Saved, fmt.Sprintf("%s.%d", filepath.Base(path), n))
	}
	if now.Mode.IsDir() {
		return os.Rename(path, target)
	}
	return write(target, now)
}

// write makes a file, a link or a folder, with exactly its mode.
func write(path string, f file) error {
	if !f.Exists {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	switch {
	case err != nil:
		return err
	case f.isLink():
		return os.Symlink(string(f.Data), path)
	case f.Mode.IsDir():
		err = os.Mkdir(path, f.Mode.Perm())
	default:
		err = maybe.WriteFile(path, f.Data, f.Mode.Perm())
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, f.Mode)
}
