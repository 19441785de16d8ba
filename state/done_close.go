package state

import (
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// landed records that the workspace's code is in home. The event names the log,
// and comes first, so that a second run after a kill writes the same file.
func (tx *transaction) landed(w *workspace, merged git.Merge, summary string) error {
	log := tx.newLog(w.task.ID)
	if w.progress.Logged != nil {
		if log = w.progress.Log(); summary != "" {
			tx.note("The log was written already, so --summary is not recorded.")
		}
	}
	landing := &flow.Landing{Commit: flow.Hash(merged.Commit), Onto: flow.Hash(merged.Onto), LogID: log.ID, Log: log.Name, Title: w.task.Title}
	if err := tx.record(w.task.ID, flow.Event{Kind: flow.Landed, Code: w.code(), Landing: landing, Summary: summary}); err != nil {
		return err
	}
	return tx.close(w.task.ID)
}

// close writes the log of a task that has landed, and turns its box. It does only what is not done yet.
func (tx *transaction) close(id plan.ID) error {
	task, state, err := tx.find(TaskID(id))
	if err != nil {
		return err
	}
	if !tx.proves(state, task) {
		return errHomeMoved
	}
	if err := tx.writePages(id); err != nil {
		return err
	}
	if err := tx.outdateVerdicts(task, state); err != nil {
		return err
	}
	if err := tx.edit(tx.plan.SetMark(id, plan.Done)); err != nil {
		return err
	}
	return tx.commitEvents("done", task)
}
