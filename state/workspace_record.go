package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
)

// record appends events, which count only if the task has not moved since the workspace was entered.
func (w *workspace) record(ctx context.Context, events ...flow.Event) error {
	w.pin()
	return w.transactAt(ctx, false, func(tx *transaction) error { return w.recordIn(tx, events...) })
}

// pin begins to keep the working files' tree from being collected, unless the journal's last tree is the same.
func (w *workspace) pin() {
	tree, ref, whole, known := w.tree, w.ref("trees", w.task.ID), w.Whole, w.knownCode(w.Whole) != ""
	w.pinned = meanwhile(func() (git.OID, error) {
		if known {
			return whole, nil
		}
		return whole, tree.Pin(ref, whole)
	})
}

// recordIn records events about the working files, once those are pinned, and writes the pages that follow from the events.
func (w *workspace) recordIn(tx *transaction, events ...flow.Event) error {
	id := w.task.ID
	before, event := tx.replayed[id], len(tx.writes)
	if err := tx.record(id, events...); err != nil {
		return err
	}
	if err := tx.postFacts(before, tx.replayed[id]); err != nil {
		return err
	}
	// The facts go first. After a kill they are posted again, which the board takes for one record.
	tx.writes = slices.Concat(tx.writes[:event], tx.writes[event+1:], tx.writes[event:event+1])
	if err := tx.writePages(id); err != nil {
		return err
	}
	if _, err := w.pinned(); err != nil {
		return err
	}
	if w.handIn != "" {
		tx.note("%s holds what you handed in, so it is no part of the task.", w.handIn)
		if err := tx.markScratch(w.tree, id, []string{w.handIn}, copiedIn); err != nil {
			return err
		}
	}
	// Work has begun, so there is no start left for another agent to finish.
	switch err := tx.setReadiness(id, ""); {
	case err != nil:
		return err
	case tx.owesHandBack(id):
		return tx.handBack(id)
	case tx.replayed[id].Status == flow.NeedsHuman:
		return tx.commitAs("escalate %s %s", tx.Name, id)
	}
	return nil
}

// finishKilled writes and commits what follows from a task's last event, since the command that is
// now refused may be the repeat of one that was killed just after that event.
func (l *ledger) finishKilled(ctx context.Context, typed TaskID, refusal error) {
	if !slices.Contains([]Code{"wrong_stage", "needs_human", "not_started"}, explain(refusal).Code) {
		return
	}
	task, state, err := l.find(typed)
	if err != nil || state.Status != flow.NeedsHuman && state.Last.Kind != flow.Reviewed && state.Last.Kind != flow.Logged {
		return
	}
	_, _ = l.transact(ctx, func(tx *transaction) error {
		_, state, err := tx.task(TaskID(task.ID), "")
		if err != nil {
			return err
		} else if !state.InFlight() {
			return tx.commitEvents("send back", task)
		}
		if err := tx.writePages(task.ID); err != nil || state.Status != flow.NeedsHuman {
			return err
		}
		return tx.commitEvents("escalate", task)
	})
}

// transactAt is transact for a result that was reached with no lock held. Unless
// others may add to the journal meanwhile, it counts only if nobody has.
func (w *workspace) transactAt(ctx context.Context, shared bool, decide func(*transaction) error) error {
	after, err := w.transact(ctx, func(tx *transaction) error {
		_, state, err := tx.task(TaskID(w.task.ID), "")
		if err != nil {
			return err
		}
		if state.Last.Seq != w.progress.Last.Seq && (!shared || state.Stage != w.progress.Stage) {
			return fault.New(fault.Busy, "moved", "task %s was moved by another command meanwhile, so this result does not count", w.task.ID).
				WithFix("notch show %s", w.task.ID)
		}
		return decide(tx)
	})
	if err == nil {
		w.ledger, w.task, w.progress = after, after.plan.Task(w.task.ID), after.replayed[w.task.ID]
	}
	return err
}

// foresee returns the task as an event would leave it, and records nothing.
func (w *workspace) foresee(e flow.Event) (flow.Task, error) {
	state, _, err := w.progress.Decide(e, "", w.progress.Last.Time, w.journals.Definition)
	return state, err
}

// requireNoPerson turns a result that was recorded into exit status 4 when a person must now decide.
func (w *workspace) requireNoPerson(details ErrorDetails) error {
	if w.progress.Status != flow.NeedsHuman {
		return nil
	}
	task := w.describe(w.task)
	details.Task, details.Wave = &task, w.waveSummary(w.task.ID)
	return detailed(w.progress.RequireActive(), details)
}
