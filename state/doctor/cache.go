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

// examineCache looks for a cache folder that cannot hold check trees. The trees themselves are never a problem, but
// clearing them is the cure for any that has gone bad.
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

// ClearCache deletes what the user's cache holds for the repository, but for what is in use, and says so.
// The spare install goes too.
func ClearCache(r *repo.Repo) (notes []string, err error) {
	removed, err := checktree.Clear(r)
	runner.ClearSlots(r)
	if removed > 0 {
		const note = "Check trees deleted from the cache: %d. The next check makes a new one."
		notes = []string{fmt.Sprintf(note, removed)}
	}
	return notes, errors.Join(err, worktree.ClearSpare(r))
}
