package git

import (
	"errors"
	"os"
	"path/filepath"
)

// Rebase replays the commits after base on onto. When it stops on a conflict,
// the rebase is left under way and the error is git's.
func (c Checkout) Rebase(base, onto OID) error {
	if err := os.WriteFile(c.rebaseMarker(), nil, 0o666); err != nil {
		return err
	}
	k := c.git("rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--onto", string(onto), string(base))
	k.once = true
	err := k.run()
	if err != nil && c.RebaseCutOff() {
		return err
	}
	return errors.Join(err, os.Remove(c.rebaseMarker()))
}

// RebaseCutOff reports whether a rebase begun by Rebase ended without either finishing or meeting a conflict.
func (c Checkout) RebaseCutOff() bool {
	return exists(c.rebaseMarker()) && c.Operation() == Rebase &&
		!exists(filepath.Join(c.GitDir, "rebase-merge", "stopped-sha"))
}

// ContinueRebase stages the tracked files and goes on with the rebase. It fails, and stages nothing,
// while a conflict's markers are left; and when it meets the next conflict.
func (c Checkout) ContinueRebase() error {
	conflicts, err := c.Conflicts()
	for _, path := range conflicts {
		if data, _ := os.ReadFile(filepath.Join(c.Root, path)); MarkedConflicts(data) > 0 {
			err = errors.New("conflict markers are left in " + path)
		}
	}
	if err == nil {
		err = c.git("add", "--update").run()
	}
	if err != nil {
		return err
	}
	return c.Conclude(Rebase)
}

// AbortRebase returns the checkout to where it was before the rebase.
func (c Checkout) AbortRebase() error {
	err := c.git("rebase", "--abort").run()
	// git writes down where to return to before it moves anything. Without that, there is only its folder to remove.
	if start, _ := os.ReadFile(filepath.Join(c.GitDir, "rebase-merge", "orig-head")); err != nil && len(start) == 0 {
		err = os.RemoveAll(filepath.Join(c.GitDir, "rebase-merge"))
	}
	if err != nil {
		return err
	}
	return os.Remove(c.rebaseMarker())
}

func (c Checkout) rebaseMarker() string { return filepath.Join(c.GitDir, "notch-rebasing") }
