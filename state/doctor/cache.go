package doctor

import (
	"errors"
	"fmt"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/worktree"
)

// examineCache reports a cache folder that cannot be used. Under --fix it also clears the cache, which repairs any
// check tree that has gone bad.
func (e *examination) examineCache() {
	if e.repo.HasConfig {
		if _, err := checktree.Folder(e.repo); err != nil {
			e.add(warning(errcode.BadCache, "notch's cache folder, which the checks need, cannot be used: "+err.Error(),
				"set "+repo.CacheVariable+" to a folder outside the repository"))
		}
	}
	if e.request.Fix {
		notes, err := ClearCache(e.repo)
		e.Notes = append(e.Notes, notes...)
		e.warnOn(err)
	}
}

// ClearCache deletes the repository's cached check trees that are not in use, and its spare install. The notes say what
// it deleted.
func ClearCache(r *repo.Repo) (notes []string, err error) {
	removed, err := checktree.Clear(r)
	runner.ClearSlots(r)
	if removed > 0 {
		const note = "Check trees deleted from the cache: %d. The next check makes a new one."
		notes = []string{fmt.Sprintf(note, removed)}
	}
	return notes, errors.Join(err, worktree.ClearSpare(r))
}
