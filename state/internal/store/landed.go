package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// LandedCommits finds in home's history the commit of each task that has landed, whatever rebase or squash has become
// of it. A task that it does not find has the commit that its journal names, if any.
func (s *Snapshot) LandedCommits(ctx context.Context, tasks ...flow.Task) map[plan.ID]git.OID {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(task flow.Task) bool { return task.Status != flow.Done })
	if len(tasks) == 0 {
		return nil
	}
	paths := []string{s.JournalDir(), s.LogDir()}
	if len(tasks) == 1 {
		paths = []string{s.Journal(plan.ID(tasks[0].RecordedAs())), LogPath(s.Location, tasks[0])}
	}
	var named []git.OID
	for _, task := range tasks {
		if commit := task.Landed.Landing.Commit; commit != "" {
			named = append(named, git.OID(commit))
		}
	}
	var newest git.Newest
	var stands map[git.OID]bool
	if s.Repo.InGit && !repo.OutsideHome(s.File) {
		// A view does without what git cannot say.
		newest, _ = s.Repo.Home.Commits().NewestAt(ctx, paths...)
		stands, _ = s.Repo.Home.Commits().InHistory(ctx, named)
	}
	commits := map[plan.ID]git.OID{}
	for _, task := range tasks {
		id := plan.ID(task.ID)
		found := newest.Changed[s.Journal(id)]
		if task.Last.Seq != task.Landed.Seq || task.LandedAs != "" {
			found = newest.Added[LogPath(s.Location, task)]
		}
		recorded := git.OID(task.Landed.Landing.Commit)
		if found == "" || stands[recorded] {
			found = recorded
		}
		commits[id] = found
	}
	return commits
}

// LandedWork returns what a task that has landed changed, less the state files.
func (s *Snapshot) LandedWork(ctx context.Context, task flow.Task) ([]git.Change, error) {
	if task.Track.ChangesNoCode() || task.SignedOff() {
		return nil, nil
	}
	landing := task.Landed.Landing
	work, err := s.WorkBetween(ctx, landing.Onto, cmp.Or(landing.Commit, task.Landed.Code.Snapshot))
	if err == nil {
		return work, nil
	}
	// Only the clone in which it landed has those trees.
	commit := flow.Hash(s.LandedCommits(ctx, task)[plan.ID(task.ID)])
	if commit == "" {
		return nil, err
	}
	return s.WorkBetween(ctx, commit+"^", commit)
}
