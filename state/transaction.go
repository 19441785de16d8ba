package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// transaction is a transition being decided. Nothing reaches the disk until the
// decision is whole; the writes then happen in the order in which they were asked for.
type transaction struct {
	*ledger
	head  git.Head
	actor string
	now   time.Time

	writes []write
	// message is that of the state commit, or empty when the writes ride with a later one.
	message     string
	status      func() ([]git.Uncommitted, error) // nil until git is asked
	uncommitted []git.Uncommitted                 // nil until asked for
	// only, when it is set, is committed in place of the state files.
	only []string
}

// transact makes one transition, and returns the plan as it then stands.
func (l *ledger) transact(ctx context.Context, decide func(*transaction) error) (*ledger, error) {
	l, err := l.finishVerdicts(ctx)
	if err != nil {
		return nil, err
	}
	return l.writeClaiming(ctx, decide)
}

// write is the one write path: lock, load, decide, write, commit. A refusal or a failure leaves the files as they were.
func (l *ledger) write(ctx context.Context, decide func(*transaction) error) (*ledger, error) {
	if _, err := l.repo.actor(); err != nil {
		return nil, err
	}
	unlock, err := l.repo.lock(ctx, stateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return l.writeLocked(decide)
}

func (l *ledger) writeLocked(decide func(*transaction) error) (_ *ledger, err error) {
	tx := &transaction{now: time.Now()}
	if tx.actor, err = l.repo.actor(); err != nil {
		return nil, err
	}
	if tx.head, err = l.repo.homeHead(); err != nil {
		return nil, err
	}
	if tx.ledger, err = l.reload(); err != nil {
		return nil, err
	}
	if err := tx.requireEditable(); err != nil {
		return nil, err
	}
	if !bytes.Equal(tx.text, tx.onDisk) {
		tx.writes = append(tx.writes, replacement{name: tx.File, old: tx.onDisk, data: tx.text})
	}
	if err := decide(tx); err != nil {
		return nil, err
	}
	if err := tx.apply(); err != nil {
		return nil, err
	}
	return tx.ledger, nil
}

// task returns the task that a command names, once it is sure that this is the task's home.
func (tx *transaction) task(typed TaskID, stage Stage) (*plan.Task, flow.Task, error) {
	task, state, err := tx.find(typed)
	if err == nil {
		err = tx.requireHome(state, tx.head)
	}
	if err == nil {
		err = state.RequireStage(flow.StageName(stage))
	}
	return task, state, err
}

// record puts events through the engine and queues them for the task's journal.
func (tx *transaction) record(id plan.ID, events ...flow.Event) error {
	state, err := tx.state(id)
	if err != nil {
		return err
	}
	records := make([][]byte, len(events))
	for i, e := range events {
		if state, e, err = state.Decide(e, tx.actor, tx.now, tx.journals.Definition); err != nil {
			return err
		}
		if records[i], err = journal.Encode(e); err != nil {
			return err
		}
	}
	if err := tx.requireClaim(id); err != nil {
		return err
	}
	tx.replayed[id], tx.recorded = state, append(tx.recorded, id)
	if !state.InFlight() {
		tx.flying = slices.DeleteFunc(tx.flying, func(other plan.ID) bool { return other == id })
	} else if !slices.Contains(tx.flying, id) {
		tx.flying = append(tx.flying, id)
	}
	tx.writes = append(tx.writes, addition{name: tx.Journal(id), records: records})
	return nil
}

// recordPlan does the same for the plan's own journal.
func (tx *transaction) recordPlan(e flow.Event) error {
	e, err := tx.course.Decide(e, tx.actor, tx.now)
	if err != nil {
		return err
	}
	record, err := journal.Encode(e)
	tx.writes = append(tx.writes, addition{name: tx.PlanJournal(), records: [][]byte{record}})
	return err
}

// open clears the box of a task that has left flight, and keeps a block that it has.
func (tx *transaction) open(task *plan.Task) error {
	if task.Blocked {
		return tx.edit(tx.plan.Block(task.ID, task.BlockedReason))
	}
	return tx.edit(tx.plan.SetMark(task.ID, plan.Pending))
}

// edit queues a new text of the plan.
func (tx *transaction) edit(text []byte) error {
	if bytes.Equal(text, tx.text) {
		return nil
	}
	if err := requireRoom(tx.File, len(text), plan.MaxBytes); err != nil {
		return err
	}
	tx.writes = append(tx.writes, replacement{name: tx.File, old: tx.text, data: text})
	return tx.setText(text)
}

// create queues a file, unless it is there.
func (tx *transaction) create(name string, data []byte) {
	if _, err := tx.preview(name); errors.Is(err, fs.ErrNotExist) {
		tx.writes = append(tx.writes, replacement{name: name, data: data})
	}
}

// rewrite queues the new content of a summary.
func (tx *transaction) rewrite(name string, data []byte) error {
	old, err := tx.preview(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(old, data) {
		tx.writes = append(tx.writes, replacement{name: name, old: old, data: data})
	}
	return nil
}

// commitAs has the transition end in a state commit. That commit skips the
// hooks, so the state files are judged here, as the writes so far would leave them.
func (tx *transaction) commitAs(format string, args ...any) error {
	tx.message = "chore(notch): " + fmt.Sprintf(format, args...)
	if err := tx.markDependants(); err != nil {
		return err
	}
	if err := tx.restorePages(); err != nil {
		return err
	}
	return tx.judge()
}

// apply performs the writes and the commit, and takes the writes back if any of it fails.
func (tx *transaction) apply() (err error) {
	var undo []func() error
	defer func() {
		// Stopping at one that fails leaves what a kill leaves, which the same command can finish.
		for i := len(undo) - 1; err != nil && i >= 0; i-- {
			if undo[i]() != nil {
				break
			}
		}
	}()
	var absent []string
	for _, w := range tx.writes {
		if err := tx.repo.requireNoLink(w.target()); err != nil {
			return err
		}
		if !tx.repo.exists(w.target()) {
			absent = append(absent, w.target())
		}
	}
	for _, w := range tx.writes {
		back, err := w.perform(tx.repo)
		if err != nil {
			return err
		}
		undo = append(undo, back)
	}
	if tx.message == "" {
		return nil
	}
	return tx.commit(absent)
}
