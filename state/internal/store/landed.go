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

// Trace holds what is needed to find the commit of a task that has landed. It is zero for any other task.
type Trace struct {
	// file was last changed by that commit, or if added is true was added by it.
	file  string
	added bool
	// recorded is the commit that the journal names, if any.
	recorded git.OID
}

// TraceOf returns a task's Trace.
func (s *Snapshot) TraceOf(task flow.Task) Trace {
	if task.Status != flow.Done {
		return Trace{}
	}
	trace := Trace{file: s.Journal(plan.ID(task.ID)), recorded: git.OID(task.Landed.Landing.Commit)}
	if task.Last.Seq != task.Landed.Seq || task.LandedAs != "" {
		trace.file, trace.added = LogPath(s.Location, task), true
	}
	return trace
}

// LandedCommit is LandedCommits for one task. It reads no more of history than it must.
func (s *Snapshot) LandedCommit(ctx context.Context, task flow.Task) git.OID {
	trace := s.TraceOf(task)
	if trace.file == "" || !s.Repo.InGit || repo.OutsideHome(s.File) {
		return trace.recorded
	}
	if s.standing(ctx, trace)[trace.recorded] {
		return trace.recorded
	}
	found, _ := s.Repo.Home.Commits().NewestOf(ctx, trace.file, trace.added) // a view does without
	return cmp.Or(found, trace.recorded)
}

// LandedCommits finds each landed task's commit in home's history, even after a rebase or a squash. For a task that it
// cannot find, it returns the commit named in the journal, if any.
func (s *Snapshot) LandedCommits(ctx context.Context, traces []Trace) []git.OID {
	var newest git.Newest
	var stands map[git.OID]bool
	anyLanded := slices.ContainsFunc(traces, func(t Trace) bool { return t.file != "" })
	if anyLanded && s.Repo.InGit && !repo.OutsideHome(s.File) {
		// The commits are only displayed, so a failure of git is ignored.
		newest, _ = s.Repo.Home.Commits().NewestAt(ctx, s.JournalDir(), s.LogDir())
		stands = s.standing(ctx, traces...)
	}
	commits := make([]git.OID, len(traces))
	for i, trace := range traces {
		commits[i] = newest.Changed[trace.file]
		if trace.added {
			commits[i] = newest.Added[trace.file]
		}
		if commits[i] == "" || stands[trace.recorded] {
			commits[i] = trace.recorded
		}
	}
	return commits
}

// standing returns those of the recorded commits that home's history still has.
func (s *Snapshot) standing(ctx context.Context, traces ...Trace) map[git.OID]bool {
	var named []git.OID
	for _, trace := range traces {
		if trace.recorded != "" {
			named = append(named, trace.recorded)
		}
	}
	stands, _ := s.Repo.Home.Commits().InHistory(ctx, named)
	return stands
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
	commit := flow.Hash(s.LandedCommit(ctx, task))
	if commit == "" {
		return nil, err
	}
	return s.WorkBetween(ctx, commit+"^", commit)
}
