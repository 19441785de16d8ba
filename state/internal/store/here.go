package store

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Companions returns the other tasks that have the same change as one in home, because they were named together.
func (s *Snapshot) Companions(id plan.ID) []plan.ID {
	if !s.Replayed[id].Claim.Here {
		return nil
	}
	return without(s.InHome(), id)
}

// inAnotherCheckout reports whether the task's home is another checkout of this repository.
func (s *Snapshot) inAnotherCheckout(id plan.ID) bool {
	home := s.Local.Tasks[id].Home
	return home != "" && home != s.Repo.Home.Root && repo.SharesRepository(s.Repo.Home, home)
}

// HandTicks returns the tasks whose boxes an uncommitted edit has closed without proof. Parents only follow them.
func (tx *Transaction) HandTicks(ctx context.Context) ([]plan.ID, error) {
	violations, err := tx.Violations(ctx)
	var ids []plan.ID
	for _, v := range violations {
		if task := tx.Snapshot.Plan.Task(v.Task); task != nil && !task.IsParent() {
			ids = append(ids, v.Task)
		}
	}
	return ids, err
}

// RequireValidButForTicks is RequireValid for a transaction that makes no commit, so boxes ticked by hand are allowed.
func (tx *Transaction) RequireValidButForTicks(ctx context.Context) error {
	violations, err := tx.Violations(ctx)
	if err != nil {
		return err
	}
	isTick := func(v invariant.Violation) bool { return v.Code == errcode.UnprovenTick }
	return tx.refuse(slices.DeleteFunc(violations, isTick))
}

// OfferHere changes the Fix of boxes ticked by hand to a --here command, which takes the checkout's changes as those
// tasks' work. It skips a task in flight for which workedElsewhere is true.
func (s *Snapshot) OfferHere(violations []invariant.Violation, workedElsewhere func(flow.Task) bool) {
	var ids []string
	for _, v := range violations {
		if s.canEarnHere(v.Task, workedElsewhere) {
			ids = append(ids, string(v.Task))
		}
	}
	if len(ids) == 0 {
		return
	}
	fix := "notch done " + shell.Join(ids...) + " --here"
	if s.Workflow.Reviews() {
		fix = shell.Join("notch", "start", ids[0], "--here")
	}
	const offer = invariant.PutBack + ", or let notch take all that is uncommitted here for its work"
	for i, v := range violations {
		if v.Code == errcode.UnprovenTick {
			violations[i].Fix = s.Runnable(fix)
		}
		if slices.Contains(ids, string(v.Task)) {
			violations[i].Message = strings.Replace(v.Message, invariant.PutBack, offer, 1)
		}
	}
}

func (s *Snapshot) canEarnHere(id plan.ID, workedElsewhere func(flow.Task) bool) bool {
	task := s.Plan.Task(id)
	if task == nil || task.IsParent() || task.Manual() || task.Blocked || slices.Contains(s.ClaimedElsewhere, id) {
		return false
	}
	state, err := s.TaskState(id)
	switch {
	case err != nil, state.Status == flow.Done, state.Status == flow.NeedsHuman, s.Track(task).ChangesNoCode():
		return false
	case !state.InFlight():
		return true
	case state.Claim.Branch == "":
		return !state.Workflow.Reviews()
	}
	return !workedElsewhere(state)
}

// takesWholePlan reports whether the landing commits the plan with all its uncommitted edits. With --here they count as
// part of the work, unless one of them breaks the rules.
func (tx *Transaction) takesWholePlan(ctx context.Context) (bool, error) {
	s := tx.Snapshot
	landsHere := func(id plan.ID) bool { return s.Replayed[id].Claim.Here && s.Replayed[id].Status == flow.Done }
	if !slices.ContainsFunc(s.Recorded, landsHere) {
		return false, nil
	}
	violations, err := tx.Violations(ctx)
	if err != nil {
		return false, err
	}
	if refusal := slices.IndexFunc(violations, blocksCommit); refusal >= 0 {
		v := violations[refusal]
		why, _, _ := strings.Cut(v.Message, ". ")
		s.Note("Your other edits to the plan stay uncommitted: %s:%d: %s.", v.File, v.Line, why)
		return false, nil
	}
	return true, nil
}
