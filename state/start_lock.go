package state

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// starter holds a task's own lock from the claim until its place is prepared.
// That is how a start that is under way is told from one that was killed.
type starter struct {
	task   plan.ID
	unlock func()
	undo   func()
}

// take never waits, so it is safe under the state lock. A start finishes outside
// that lock, so only what the site says once this one is held can be trusted.
func (s *starter) take(l *ledger, id plan.ID) (bool, error) {
	if s.task == id {
		return true, nil
	}
	unlock, taken, err := l.repo.tryLock(l.startLock(id))
	if taken {
		s.release()
		s.task, s.unlock, l.sites = id, unlock, l.readSites()
	}
	return taken, err
}

// mayClaim reports false for a task that another start on this machine is asking the remote for.
func (s *starter) mayClaim(l *ledger, id plan.ID) bool {
	if !l.shared() {
		return true
	}
	taken, err := s.take(l, id)
	return taken || err != nil
}

func (s *starter) require(l *ledger, state flow.Task) error {
	taken, err := s.take(l, plan.ID(state.ID))
	switch {
	case taken || err != nil:
		return err
	case state.Holder != "":
		return state.Claimed()
	}
	return fault.New(fault.Busy, "claimed", "another command is preparing task %s", state.ID).WithFix("notch next")
}

// begin puts the site on record before the claim is written, so that a kill at any later point leaves a start to finish.
func (s *starter) begin(tx *transaction, claim flow.Claim) error {
	old, existed := tx.sites[s.task]
	s.undo = func() {
		if _ = tx.forgetSite(s.task); existed {
			_ = tx.saveSite(s.task, old)
		}
	}
	place := old
	place.Home, place.HomeBranch, place.Readiness = tx.repo.home.Root, tx.head.Branch, starting
	if claim.Branch != "" {
		place.Worktree = tx.pathFor(s.task, claim)
	}
	if claim.Branch == "" && place.Scratch == nil {
		place.Scratch = tx.sites[homeID].Scratch
	}
	place.Kept = map[string]stamp{}
	for _, name := range claim.Kept {
		place.Kept[name] = stampOf(place.Home, name)
	}
	return tx.saveSite(s.task, place)
}

// failed takes back what begin did, when the claim was not written after all.
func (s *starter) failed(err error) error {
	if s.undo != nil {
		s.undo()
	}
	return err
}

func (s *starter) release() {
	if s.unlock != nil {
		s.unlock()
	}
	s.task, s.unlock = "", nil
}
