package state

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/record"
)

// restorePages writes again each uncommitted log or review that no longer says what the journals do, since
// the commit would make it the record. Lines added at its end stay. A page that HEAD has is rule 2's to guard.
func (tx *transaction) restorePages() error {
	files, err := tx.survey()
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file git.Uncommitted) bool {
		folder := path.Dir(file.Path)
		return file.Deleted || folder != tx.ReviewDir() && folder != tx.LogDir() || !file.New && !invariant.IsSummary(tx.Location, file.Path)
	})
	for _, file := range files {
		page := tx.pageAt(file.Path)
		found, err := tx.preview(file.Path)
		if page == nil || err != nil || invariant.Keeps(found, page) {
			continue
		}
		kept := tx.repo.private("kept", tx.key(), "pages-"+newUUID()[:8], filepath.Base(file.Path))
		if err := copyFile(tx.repo.path(file.Path), kept); err != nil {
			return err
		}
		tx.note("%s did not say what the journal does, so it is written again. What it said is kept in %s.", file.Path, kept)
		tx.writes = append(tx.writes, replacement{name: file.Path, old: found, data: page})
	}
	return nil
}

// pageAt returns what the journals of the plan, and of the tasks at hand, put in the file, or nil.
func (tx *transaction) pageAt(name string) []byte {
	for _, id := range slices.Concat(tx.flying, tx.landing, tx.recorded) {
		state := tx.replayed[id]
		if tx.plan.Task(id) == nil {
			continue
		}
		if page := tx.reviewPages(id)[name]; page != nil {
			return page
		}
		if (state.Logged != nil || state.Landed != nil) && tx.logPath(state) == name {
			page, _ := tx.logPage(id) // a clone may lack the trees, and then has nothing to compare with
			return page
		}
	}
	if name == tx.gatePath() && tx.course.Gated != nil {
		return record.Gate(tx.Name, tx.course)
	}
	return nil
}
