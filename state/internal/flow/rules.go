package flow

import (
	"errors"
	"fmt"
	"time"

	"github.com/notch/notch/state/internal/flow/workflow"
)

// Definitions finds the workflow that a claim names.
type Definitions func(workflow.Digest) (*workflow.Workflow, error)

// Decide returns the task after the event, and the event as the journal must
// hold it; or the refusal. It is the only way in which a command moves a task.
func (t Task) Decide(e Event, actor string, now time.Time, definitions Definitions) (Task, Event, error) {
	e.Version = CurrentRules
	return t.after(e, actor, now, definitions)
}

// Replay returns the task after a recorded event, which must be the one that
// Decide would have recorded. So a journal holds only what the rules allow.
func (t Task) Replay(recorded Event, definitions Definitions) (Task, error) {
	next, e, err := t.after(recorded, recorded.Actor, recorded.Time, definitions)
	switch {
	case recorded.Task != t.ID:
		return t, fmt.Errorf("the event belongs to task %q, not %q", recorded.Task, t.ID)
	case recorded.Seq != e.Seq:
		return t, fmt.Errorf("the event is number %d, where %d is due", recorded.Seq, e.Seq)
	case recorded.Version < t.Last.Version:
		// An older notch cannot read the journal, so none wrote this.
		return t, fmt.Errorf("the event goes back from rules version %d to %d", t.Last.Version, recorded.Version)
	case err != nil:
		return t, fmt.Errorf("a %q event is not allowed here: %w", recorded.Kind, err)
	case recorded.Status != e.Status || recorded.Stage != e.Stage:
		return t, fmt.Errorf("the event leads to %s at stage %q, but claims %s at %q",
			e.Status, e.Stage, recorded.Status, recorded.Stage)
	}
	return next, nil
}

func (t Task) after(e Event, actor string, now time.Time, definitions Definitions) (Task, Event, error) {
	e.sign(t.Last.Seq+1, actor, now)
	e.Task = t.ID
	e.Status, e.Stage = "", ""
	if e.Kind == Spent {
		return t.spend(e)
	}
	next := draft(t)
	next.Attribution = Attribution{}
	next.spent = ""
	if err := next.apply(e, definitions); err != nil {
		return t, e, err
	}
	e.Status, e.Stage = next.Status, next.Stage
	next.Last = e
	return Task(next), e, nil
}

// draft is the copy of a Task that one event is changing, and is thrown away if the event is refused. Its methods,
// in the rules_ files, are all that ever changes a task. The copy is shallow, so they replace a slice or a map and
// never write into one.
type draft Task

// task returns the draft as a Task, for calling Task's read-only methods.
func (d *draft) task() *Task { return (*Task)(d) }

func (d *draft) at() *workflow.Stage { return d.Workflow.Stage(d.Stage) }

var errIncomplete = errors.New("it lacks a field that it needs")

// apply holds every rule about which event may follow which.
func (d *draft) apply(e Event, definitions Definitions) error {
	switch e.Kind {
	case Started:
		return d.start(e, definitions)
	case Reopened:
		return d.reopen(e, definitions)
	case Checked:
		return d.check(e)
	case Reported:
		return d.report(e)
	case Reviewed:
		return d.review(e)
	case Committed:
		return d.passUnchanged(e, workflow.Commit)
	case Logged:
		return d.log(e)
	case Stale:
		return d.goStale(e)
	case Rebased:
		return d.rebase(e)
	case Moved:
		return d.move(e)
	case Rechecked:
		return d.recheck(e)
	case Landed:
		return d.land(e)
	case Waived:
		return d.waive(e)
	case Included:
		return d.include(e)
	case Overridden:
		return d.override(e)
	case Escalated:
		return d.askPerson(e)
	case Resolved:
		return d.resolve(e)
	case Blocked, Released, Reset:
		return d.stepAside(e)
	case Reworded:
		return d.reword(e)
	case Renumbered:
		return d.renumber(e)
	case SignedOff:
		return d.signOff(e, definitions)
	case Unblocked:
		d.unblock()
		return nil
	case Reverted:
		return d.revert(e)
	case Restarted:
		return d.restart()
	case SentBack:
		d.sendBack(e)
		return nil
	case Reinstated:
		return d.reinstate(e)
	default:
		return fmt.Errorf("this notch knows no event of type %q", e.Kind)
	}
}
