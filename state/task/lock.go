package task

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// startLock holds a task's lock from its claim until its worktree is ready. The lock distinguishes a start that is
// running from one that was killed.
type startLock struct {
	task   plan.ID
	unlock func()
	undo   func()
}

// tryLock takes the task's lock without waiting, so it is safe under the state lock. It then rereads the local state,
// which another start may have changed outside the state lock.
func (s *startLock) tryLock(current *store.Snapshot, id plan.ID) (bool, error) {
	if s.task == id {
		return true, nil
	}
	unlock, taken, err := current.Repo.TryLock(current.Local.StartLock(id))
	if taken {
		s.release()
		s.task, s.unlock = id, unlock
		current.Local.Reread()
	}
	return taken, err
}

// mayClaim reports false for a task that another start on this machine is asking the remote for.
func (s *startLock) mayClaim(current *store.Snapshot, id plan.ID) bool {
	if !current.Shared() {
		return true
	}
	taken, err := s.tryLock(current, id)
	return taken || err != nil
}

func (s *startLock) require(current *store.Snapshot, state flow.Task) error {
	taken, err := s.tryLock(current, plan.ID(state.ID))
	switch {
	case taken || err != nil:
		return err
	case state.Holder != "":
		return state.Claimed()
	}
	return fault.Busy(errcode.Claimed, "another command is preparing task %s", state.ID).WithFix("notch next")
}

// saveLocalState marks the task as starting before the claim is written, so that running `start` again can finish it
// after a kill at any later point.
func (s *startLock) saveLocalState(tx *store.Transaction, claim flow.Claim) error {
	old, existed := tx.Snapshot.Local.Tasks[s.task]
	s.undo = func() {
		_ = tx.Snapshot.Local.Forget(s.task)
		if existed {
			_ = tx.Snapshot.Local.Save(s.task, old)
		}
	}
	place := old
	place.Lingers = false
	place.Home, place.HomeBranch, place.Readiness = tx.Snapshot.Repo.Home.Root, tx.Head.Branch, local.Starting
	if claim.Branch != "" {
		place.Worktree = worktree.PathFor(tx.Snapshot, s.task, claim)
	}
	if claim.Branch == "" && place.Worktree != "" {
		// What is known of a worktree's files says nothing of home's.
		place = local.State{Home: place.Home, HomeBranch: place.HomeBranch, Readiness: place.Readiness}
	}
	if claim.Branch == "" && place.Scratch == nil {
		place.Scratch = tx.Snapshot.Local.Tasks[local.HomeID].Scratch
	}
	place.Kept = map[string]local.Stamp{}
	for _, name := range claim.Kept {
		place.Kept[name] = local.StampOf(place.Home, name)
	}
	return tx.Snapshot.Local.Save(s.task, place)
}

// undoAfter takes back what saveLocalState did, when the claim was not written after all.
func (s *startLock) undoAfter(err error) error {
	if s.undo != nil {
		s.undo()
	}
	return err
}

func (s *startLock) release() {
	if s.unlock != nil {
		s.unlock()
	}
	s.task, s.unlock = "", nil
}
