package store

import (
	"context"
	"path"
	"slices"

	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/store/writes"
)

// RestorePages regenerates each uncommitted log or review page that has been edited to disagree with the journals, so
// that the edit is not committed as the record. Lines added at the end are allowed. Pages already in HEAD are protected
// by package invariant.
func (tx *Transaction) RestorePages(ctx context.Context) error {
	s := tx.Snapshot
	files, err := tx.ListUncommitted(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		folder := path.Dir(file.Path)
		isPage := folder == s.ReviewDir() || folder == s.LogDir()
		mayRewrite := file.New || invariant.IsSummary(s.Location, file.Path)
		if file.Deleted || !isPage || !mayRewrite {
			continue
		}
		page := tx.pageAt(ctx, file.Path)
		found, err := tx.preview(file.Path)
		if page == nil || err != nil || invariant.OnlyGrew(found, page) {
			continue
		}
		kept, err := s.keepCopy("pages", s.Repo.Path(file.Path))
		if err != nil {
			return err
		}
		s.Note("%s did not say what the journal does, so it is written again. What it said is kept in %s.",
			file.Path, kept)
		tx.writes = append(tx.writes, writes.Replacement{Name: file.Path, Old: found, Data: page})
	}
	return nil
}

// pageAt returns the content that the journals give for this page, or nil if it is not the gate's or a current task's.
func (tx *Transaction) pageAt(ctx context.Context, name string) []byte {
	s := tx.Snapshot
	for _, id := range slices.Concat(s.InProgress, s.Landing, s.Recorded) {
		state := s.Replayed[id]
		if s.Plan.Task(id) == nil {
			continue
		}
		if page := s.ReviewPages(id)[name]; page != nil {
			return page
		}
		if (state.Logged != nil || state.Landed != nil) && LogPath(s.Location, state) == name {
			page, _ := tx.logPage(ctx, id) // a clone may lack the trees, and then has nothing to compare with
			return page
		}
	}
	if name == s.GatePath() && s.PlanState.Gated != nil {
		return record.Gate(s.Name, s.PlanState)
	}
	return nil
}
