package store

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
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// Transaction is a transition being decided. Nothing reaches the disk until the
// decision is whole; the writes then happen in the order in which they were asked for.
type Transaction struct {
	Snapshot *Snapshot
	Head     git.Head
	Actor    string
	Now      time.Time

	Writes []write
	// Message is that of the state commit, or empty when the writes ride with a later one.
	Message     string
	Status      func() ([]git.Uncommitted, error) // nil until git is asked
	Uncommitted []git.Uncommitted                 // nil until asked for
	// Only, when it is set, is committed in place of the state files.
	Only []string
}

// DryRun returns a transaction that is never applied, for asking what a state commit on head would hold.
func (s *Snapshot) DryRun(head git.Head) *Transaction { return &Transaction{Snapshot: s, Head: head} }

// Transact is the one write path: lock, load, decide, write, commit. A refusal or a failure leaves the files as they were.
func (s *Snapshot) Transact(ctx context.Context, decide func(*Transaction) error) (*Snapshot, error) {
	if _, err := s.Repo.Actor(ctx); err != nil {
		return nil, err
	}
	unlock, err := s.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return s.TransactLocked(ctx, decide)
}

func (s *Snapshot) TransactLocked(ctx context.Context, decide func(*Transaction) error) (_ *Snapshot, err error) {
	tx := &Transaction{Now: time.Now()}
	if tx.Actor, err = s.Repo.Actor(ctx); err != nil {
		return nil, err
	}
	if tx.Head, err = s.Repo.HomeHead(ctx); err != nil {
		return nil, err
	}
	if tx.Snapshot, err = s.Reload(); err != nil {
		return nil, err
	}
	if err := tx.Snapshot.RequireEditable(ctx); err != nil {
		return nil, err
	}
	if !bytes.Equal(tx.Snapshot.text, tx.Snapshot.OnDisk) {
		tx.Writes = append(tx.Writes, Replacement{Name: tx.Snapshot.File, Old: tx.Snapshot.OnDisk, Data: tx.Snapshot.text})
	}
	if err := decide(tx); err != nil {
		return nil, err
	}
	if err := tx.apply(ctx); err != nil {
		return nil, err
	}
	return tx.Snapshot, nil
}

// Task returns the task that a command names, once it is sure that this is the task's home.
func (tx *Transaction) Task(ctx context.Context, typed reply.TaskID, stage reply.Stage) (*plan.Task, flow.Task, error) {
	task, state, err := tx.Snapshot.Find(typed)
	if err == nil {
		err = tx.Snapshot.RequireHome(ctx, state, tx.Head)
	}
	if err == nil {
		err = state.RequireStage(flow.StageName(stage))
	}
	return task, state, err
}

// Record puts events through the engine and queues them for the task's journal.
func (tx *Transaction) Record(id plan.ID, events ...flow.Event) error {
	s := tx.Snapshot
	state, err := s.TaskState(id)
	if err != nil {
		return err
	}
	records := make([][]byte, len(events))
	for i, e := range events {
		if state, e, err = state.Decide(e, tx.Actor, tx.Now, s.Journals.Definition); err != nil {
			return err
		}
		if records[i], err = journal.Encode(e); err != nil {
			return err
		}
	}
	if err := s.RequireClaim(id); err != nil {
		return err
	}
	s.Replayed[id], s.Recorded = state, append(s.Recorded, id)
	if !state.InFlight() {
		s.InProgress = slices.DeleteFunc(s.InProgress, func(other plan.ID) bool { return other == id })
	} else if !slices.Contains(s.InProgress, id) {
		s.InProgress = append(s.InProgress, id)
	}
	tx.Writes = append(tx.Writes, addition{name: s.Journal(id), records: records})
	return nil
}

// RecordPlan does the same for the plan's own journal.
func (tx *Transaction) RecordPlan(e flow.Event) error {
	e, err := tx.Snapshot.PlanState.Decide(e, tx.Actor, tx.Now)
	if err != nil {
		return err
	}
	record, err := journal.Encode(e)
	tx.Writes = append(tx.Writes, addition{name: tx.Snapshot.PlanJournal(), records: [][]byte{record}})
	return err
}

// ClearBox clears the box of a task that has left flight, and keeps a block that it has.
func (tx *Transaction) ClearBox(task *plan.Task) error {
	if task.Blocked {
		return tx.Edit(tx.Snapshot.Plan.Block(task.ID, task.BlockedReason))
	}
	return tx.Edit(tx.Snapshot.Plan.SetMark(task.ID, plan.Pending))
}

// Edit queues a new text of the plan.
func (tx *Transaction) Edit(text []byte) error {
	s := tx.Snapshot
	if bytes.Equal(text, s.text) {
		return nil
	}
	if err := requireRoom(s.File, len(text), plan.MaxBytes); err != nil {
		return err
	}
	tx.Writes = append(tx.Writes, Replacement{Name: s.File, Old: s.text, Data: text})
	return s.SetText(text)
}

// Create queues a file, unless it is there.
func (tx *Transaction) Create(name string, data []byte) {
	if _, err := tx.preview(name); errors.Is(err, fs.ErrNotExist) {
		tx.Writes = append(tx.Writes, Replacement{Name: name, Data: data})
	}
}

// Rewrite queues the new content of a summary.
func (tx *Transaction) Rewrite(name string, data []byte) error {
	old, err := tx.preview(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(old, data) {
		tx.Writes = append(tx.Writes, Replacement{Name: name, Old: old, Data: data})
	}
	return nil
}

// CommitAs has the transition end in a state commit. That commit skips the
// hooks, so the state files are judged here, as the writes so far would leave them.
func (tx *Transaction) CommitAs(ctx context.Context, format string, args ...any) error {
	tx.Message = "chore(notch): " + fmt.Sprintf(format, args...)
	if err := tx.markDependants(); err != nil {
		return err
	}
	if err := tx.restorePages(ctx); err != nil {
		return err
	}
	return tx.RequireValid(ctx)
}

// apply performs the writes and the commit, and takes the writes back if any of it fails.
func (tx *Transaction) apply(ctx context.Context) (err error) {
	s := tx.Snapshot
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
	for _, w := range tx.Writes {
		if err := s.Repo.RequireNoLink(w.target()); err != nil {
			return err
		}
		if !s.Repo.Exists(w.target()) {
			absent = append(absent, w.target())
		}
	}
	for _, w := range tx.Writes {
		back, err := w.Perform(s.Repo)
		if err != nil {
			return err
		}
		undo = append(undo, back)
	}
	if tx.Message == "" {
		return nil
	}
	return tx.commit(ctx, absent)
}

// CommitEvents commits the task's journal if it has events that no commit holds:
// those just recorded, or those of a command that was killed before its commit.
func (tx *Transaction) CommitEvents(ctx context.Context, verb string, task *plan.Task) error {
	if owed, err := tx.uncommittedEvents(ctx, task.ID); err != nil || !owed && len(tx.Writes) == 0 {
		return err
	}
	return tx.CommitAs(ctx, "%s %s %s", verb, tx.Snapshot.Name, task.ID)
}
