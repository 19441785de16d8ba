package store

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// RoundPath returns the page that best shows a round: for a phase's panel, the merged report.
func (s *Snapshot) RoundPath(task *plan.Task, state flow.Task, round flow.Round) string {
	if state.Track.ReviewsPhase() && len(round.Rubric.Experts) > 0 {
		return path.Join(s.ReviewDir(), "phase-"+PhaseName(task)+"-review.md")
	}
	return path.Join(s.ReviewDir(), record.RoundName(state.ID, round))
}

// ReviewPages returns each page of a task's reviews by its path, as the journal has them.
func (s *Snapshot) ReviewPages(id plan.ID) map[string][]byte {
	task, state := s.Plan.Task(id), s.Replayed[id]
	pages := map[string][]byte{}
	for _, round := range state.Rounds {
		own := path.Join(s.ReviewDir(), record.RoundName(state.ID, round))
		pages[own] = record.Round(state.ID, round)
		if summary := s.RoundPath(task, state, round); summary != own {
			pages[summary] = record.PhaseReview(PhaseName(task), state.ID, round)
		}
	}
	return pages
}

// WriteRounds writes from the journal each page of review that is not there: a new one, or one that was lost.
func (tx *Transaction) WriteRounds(id plan.ID) error {
	pages := tx.Snapshot.ReviewPages(id)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		if !invariant.IsSummary(tx.Snapshot.Location, name) {
			tx.Create(name, pages[name])
		} else if err := tx.Rewrite(name, pages[name]); err != nil {
			return err
		}
	}
	return nil
}

// restorePages writes again each uncommitted log or review that no longer says what the journals do, since
// the commit would make it the record. Lines added at its end stay. A page that HEAD has is rule 2's to guard.
func (tx *Transaction) restorePages(ctx context.Context) error {
	s := tx.Snapshot
	files, err := tx.ListUncommitted(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file git.Uncommitted) bool {
		folder := path.Dir(file.Path)
		return file.Deleted || folder != s.ReviewDir() && folder != s.LogDir() || !file.New && !invariant.IsSummary(s.Location, file.Path)
	})
	for _, file := range files {
		page := tx.pageAt(ctx, file.Path)
		found, err := tx.preview(file.Path)
		if page == nil || err != nil || invariant.OnlyGrew(found, page) {
			continue
		}
		kept := s.Repo.Private("kept", s.Local.Key, "pages-"+uuid.NewString()[:8], filepath.Base(file.Path))
		if err := disk.CopyFile(s.Repo.Path(file.Path), kept); err != nil {
			return err
		}
		s.Note("%s did not say what the journal does, so it is written again. What it said is kept in %s.", file.Path, kept)
		tx.writes = append(tx.writes, replacement{name: file.Path, old: found, data: page})
	}
	return nil
}

// pageAt returns what the journals of the plan, and of the tasks at hand, put in the file, or nil.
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

func (s *Snapshot) GatePath() string { return path.Join(s.ReviewDir(), record.GateName) }
