package state

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// sendBack opens a task again on a verdict, unless it has not begun or was just sent back. It reports whether it did.
func (tx *transaction) sendBack(id plan.ID, e flow.Event) (bool, error) {
	task := tx.plan.Task(id)
	state, err := tx.state(id)
	begun := task.Mark == plan.Done || state.Status == flow.Done || state.Stage != ""
	if err != nil || task.IsParent() || state.Last.Kind == flow.SentBack || !begun {
		return false, err
	}
	if !task.Blocked {
		if err := tx.edit(tx.plan.SetMark(id, plan.InProgress)); err != nil {
			return false, err
		}
	}
	e.Kind, tx.landing = flow.SentBack, slices.DeleteFunc(tx.landing, func(other plan.ID) bool { return other == id })
	if err := tx.leaveWith(state, e); err != nil {
		return false, err
	}
	return true, tx.leaveSite(id)
}

// reach returns the tasks that a judge's verdict opens again.
func (l *ledger) reach(judge *plan.Task, reach flow.Reach) []plan.ID {
	judged := l.context(judge)
	var found []plan.ID
	for _, task := range l.plan.Tasks {
		inReach := slices.Contains(judged, task)
		if !inReach && reach == flow.ContextOnwards && task != judge && task.Mark != plan.Pending {
			before := l.upstream(task)
			inReach = !slices.Contains(before, judge) && slices.ContainsFunc(judged, func(t *plan.Task) bool { return slices.Contains(before, t) })
		}
		if inReach {
			found = append(found, task.ID)
		}
	}
	return found
}

// owesHandBack reports whether the task's verdict has yet to open what it judged. Its own box is cleared last.
func (l *ledger) owesHandBack(id plan.ID) bool {
	state, task := l.replayed[id], l.plan.Task(id)
	return state.HandedBack != nil && state.Status == flow.Pending && task != nil && task.Mark == plan.InProgress &&
		(state.Last.Kind == flow.Reviewed || state.Last.Kind == flow.Resolved)
}

// handBack opens the tasks that a judge has failed, with its findings.
func (tx *transaction) handBack(judge plan.ID) error {
	state := tx.replayed[judge]
	round := state.Rounds[len(state.Rounds)-1]
	reason := fmt.Sprintf("%s ended in %s%s", judge, round.Word(), because(state.Last.Summary+state.Last.Reason))
	var opened []plan.ID
	for _, id := range tx.reach(tx.plan.Task(judge), state.HandedBack.Fail.Reopens) {
		sent, err := tx.sendBack(id, flow.Event{By: string(judge), Reason: reason, Findings: state.Findings})
		if err != nil {
			return err
		} else if sent {
			opened = append(opened, id)
		}
	}
	tx.note("Opened again: %s. Task %s starts over once they have landed.", cmp.Or(someOf(opened), "none"), judge)
	if gate := flow.Gate(state.HandedBack.Name); state.Waivable(gate) {
		tx.note("Or a person lets it pass as it is: %s", tx.address(state.WaiveCommand(gate)))
	}
	if err := tx.writeRounds(judge); err != nil {
		return err
	}
	if err := tx.open(tx.plan.Task(judge)); err != nil {
		return err
	}
	if err := tx.leaveSite(judge); err != nil {
		return err
	}
	return tx.commitAs("send back %s %s", tx.Name, judge)
}

// finishVerdicts completes the sending back of tasks by a command that was killed half way.
func (l *ledger) finishVerdicts(ctx context.Context) (*ledger, error) {
	owed := func(l *ledger) []plan.ID {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(l.replayed)), func(id plan.ID) bool { return !l.owesHandBack(id) })
	}
	if len(owed(l)) == 0 && !l.owesFinalHandBack() {
		return l, nil
	}
	return l.writeClaiming(ctx, func(tx *transaction) error {
		for _, id := range owed(tx.ledger) {
			if err := tx.handBack(id); err != nil {
				return err
			}
		}
		if tx.owesFinalHandBack() {
			return tx.handBackFinal()
		}
		return nil
	})
}

// reinstate undoes the sending back by a verdict that a person now waives. The judge is in flight again.
func (tx *transaction) reinstate(judge *plan.Task, verdict flow.Task) error {
	for _, id := range tx.reach(judge, verdict.HandedBack.Fail.Reopens) {
		state, err := tx.state(id)
		switch {
		case err != nil:
			return err
		case state.Last.Kind != flow.SentBack && state.Last.Kind != flow.Reinstated && state.Last.Time.After(verdict.Last.Time):
			return fault.New(fault.Refused, "too_late", "work on the findings has begun, in task %s, so that verdict can no longer be waived", id).WithFix("notch next")
		case state.Reinstatable(string(judge.ID)):
			err = tx.record(id, flow.Event{Kind: flow.Reinstated, By: string(judge.ID)})
		}
		if err == nil && tx.replayed[id].Last.Kind == flow.Reinstated {
			err = tx.edit(tx.plan.SetMark(id, plan.Done))
		}
		if err != nil {
			return err
		}
	}
	return tx.edit(tx.plan.SetMark(judge.ID, plan.InProgress))
}

// outdateVerdicts sends back the judges whose verdict, given or under way, does not cover what the task has landed.
func (tx *transaction) outdateVerdicts(landed *plan.Task, state flow.Task) error {
	if !state.Workflow.Judges() || state.Track.Judges {
		return nil
	}
	builtOn := append(tx.context(landed), landed)
	for _, judge := range slices.Clone(tx.plan.Tasks) {
		if judge.Mark == plan.Pending || !tx.track(judge).Judges {
			continue
		}
		verdict, err := tx.state(judge.ID)
		if err != nil {
			return err
		}
		judged := ids(tx.context(tx.plan.Task(judge.ID)))
		outdated := verdict.InFlight() && slices.Contains(judged, TaskID(landed.ID))
		if verdict.Status == flow.Done && verdict.Track.FollowsCode && verdict.Landed.Code.Tree != state.Landed.Code.Tree {
			outdated = slices.ContainsFunc(ids(builtOn), func(id TaskID) bool { return slices.Contains(judged, id) }) &&
				!slices.Contains(ids(tx.upstream(tx.plan.Task(landed.ID))), TaskID(judge.ID))
		}
		if !outdated {
			continue
		}
		if _, err := tx.sendBack(judge.ID, flow.Event{By: string(landed.ID), Reason: "task " + string(landed.ID) + " has changed what it judged"}); err != nil {
			return err
		}
		tx.note("The verdict of task %s does not cover this change, so that task is open again.", judge.ID)
	}
	return nil
}
