package store

import (
	"context"
	"errors"
	"io/fs"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/merged"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
)

// RequireHome refuses to act on a task when home has a branch checked out other than the task's. It allows that if the
// task's branch has been renamed, deleted, merged or rewound, since the task then follows the plan.
func (s *Snapshot) RequireHome(ctx context.Context, state flow.Task, head git.Head) error {
	id := plan.ID(state.ID)
	if state.InFlight() && !s.HoldsClaim(id) {
		return s.RefuseClaimedElsewhere(id)
	}
	branch := s.HomeBranch(state)
	if branch == "" || branch == head.Branch {
		return nil
	}
	home := s.Repo.Home
	tip, exists, err := home.Refs().Branch(ctx, branch)
	if err != nil || !exists {
		return err
	}
	if err := s.RequireOwnCheckout(state); err != nil {
		return err
	}
	from := git.Head{Branch: branch, Commit: tip}
	change := merged.Switch{Checkout: home, From: from, To: head, IsState: repo.StateOf(s.AllPlans())}
	if change.TookBase(ctx, git.OID(state.Claim.Base)) || change.TookWork(ctx) {
		return nil
	}
	onto := s.Runnable(shell.Join("notch", "done", state.ID, "--onto", head.Branch))
	return fault.Refused(errcode.WrongBranch, "task %s was started on branch %s, and %s is now on %s. "+
		"Go back, or move the task to %[4]s with `%[5]s`", id, branch, home.Root, head.Branch, onto).
		WithFix("git -C %s switch %s", shell.Quote(home.Root), shell.AfterOptions(branch))
}

// HomeBranch returns the branch on which a task is to land, or "" if any may be.
// The local state knows it where the branch that is checked out lacks the task's journal.
func (s *Snapshot) HomeBranch(state flow.Task) string {
	if state.InFlight() {
		return state.Claim.Home
	}
	return s.Local.Tasks[plan.ID(state.ID)].HomeBranch
}

// RequireOwnCheckout refuses a task that another checkout of this repository has started.
func (s *Snapshot) RequireOwnCheckout(state flow.Task) error {
	started := s.Local.Tasks[plan.ID(state.ID)].Home
	if started == "" || started == s.Repo.Home.Root || !repo.SharesRepository(s.Repo.Home, started) {
		return nil
	}
	return fault.Busy(errcode.Claimed, "task %s was started in another checkout, %s, on branch %s",
		state.ID, started, s.HomeBranch(state)).WithFix("notch -C %s next", shell.Quote(started))
}

// BringJournal copies a task's journal from a commit of another branch into the held files, if it extends the journal
// here. The caller holds the state lock, and reloads the plan afterwards.
func (s *Snapshot) BringJournal(ctx context.Context, id plan.ID, from git.OID) error {
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	name := s.Journal(id)
	theirs, err := blobs.At(from)(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	ours, err := s.ReadJournal(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if lead, alike := statemerge.CompareJournals(theirs, ours); !alike || lead <= 0 {
		return nil
	}
	there := journal.NewReader(s.Location, blobs.At(from))
	if state, err := there.Task(id); err != nil || !state.InFlight() {
		return err
	}
	definitions, err := there.DefinitionFiles(id)
	if err != nil {
		return err
	}
	for _, file := range append(definitions, name) {
		data, err := blobs.At(from)(file)
		if err != nil {
			return err
		}
		if err := s.Repo.Replace(s.Repo.Held(file), data); err != nil {
			return err
		}
	}
	return nil
}
