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

	writes []write
	// message is that of the state commit, or empty when the writes ride with a later one.
	message     string
	status      func() ([]git.Uncommitted, error) // nil until git is asked
	uncommitted []git.Uncommitted                 // nil until asked for
	// moved, when it is set, is committed in place of the state files.
	moved []string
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
		tx.writes = append(tx.writes, replacement{name: tx.Snapshot.File, old: tx.Snapshot.OnDisk, data: tx.Snapshot.text})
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
	if state.Status != flow.Done {
		s.Landing = without(s.Landing, id)
	}
	if !state.InFlight() {
		s.InProgress = without(s.InProgress, id)
	} else if !slices.Contains(s.InProgress, id) {
		s.InProgress = append(s.InProgress, id)
	}
	tx.writes = append(tx.writes, addition{name: s.Journal(id), records: records})
	return nil
}

// IgnoreSeenClaim stops counting the task as another clone's, so that the remote decides whether it still is.
func (tx *Transaction) IgnoreSeenClaim(id plan.ID) {
	tx.Snapshot.ClaimedElsewhere = without(tx.Snapshot.ClaimedElsewhere, id)
}

func without(ids []plan.ID, id plan.ID) []plan.ID {
	return slices.DeleteFunc(ids, func(other plan.ID) bool { return other == id })
}

// Move queues the renaming of a file or a folder. The commit then holds the paths of the moves, and no state files besides.
func (tx *Transaction) Move(from, to string, paths []string) {
	tx.writes = append(tx.writes, move{from: from, to: to})
	tx.moved = slices.Compact(slices.Sorted(slices.Values(append(tx.moved, paths...))))
}

// MoveCommit returns the commit that a transaction with moves will make.
func (tx *Transaction) MoveCommit() git.Commit {
	return git.Commit{Message: tx.message, Paths: tx.moved}
}

// RecordPlan does the same for the plan's own journal.
func (tx *Transaction) RecordPlan(e flow.Event) error {
	e, err := tx.Snapshot.PlanState.Decide(e, tx.Actor, tx.Now)
	if err != nil {
		return err
	}
	record, err := journal.Encode(e)
	tx.writes = append(tx.writes, addition{name: tx.Snapshot.PlanJournal(), records: [][]byte{record}})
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
	tx.writes = append(tx.writes, replacement{name: s.File, old: s.text, data: text})
	return s.setText(text)
}

// Create queues a file, unless it is there.
func (tx *Transaction) Create(name string, data []byte) {
	if _, err := tx.preview(name); errors.Is(err, fs.ErrNotExist) {
		tx.writes = append(tx.writes, replacement{name: name, data: data})
	}
}

// Rewrite queues the new content of a summary.
func (tx *Transaction) Rewrite(name string, data []byte) error {
	old, err := tx.preview(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(old, data) {
		tx.writes = append(tx.writes, replacement{name: name, old: old, data: data})
	}
	return nil
}

// CommitAs has the transition end in a state commit. That commit skips the
// hooks, so the state files are judged here, as the writes so far would leave them.
func (tx *Transaction) CommitAs(ctx context.Context, format string, args ...any) error {
	tx.message = "chore(notch): " + fmt.Sprintf(format, args...)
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
	for _, w := range tx.writes {
		if err := s.Repo.RequireNoLink(w.target()); err != nil {
			return err
		}
		if !s.Repo.Exists(w.target()) {
			absent = append(absent, w.target())
		}
	}
	for _, w := range tx.writes {
		back, err := w.perform(s.Repo)
		if err != nil {
			return err
		}
		undo = append(undo, back)
	}
	if tx.message == "" {
		return nil
	}
	return tx.commit(ctx, absent)
}

// CommitEvents commits the task's journal if it has events that no commit holds:
// those just recorded, or those of a command that was killed before its commit.
func (tx *Transaction) CommitEvents(ctx context.Context, verb string, task *plan.Task) error {
	if owed, err := tx.uncommittedEvents(ctx, task.ID); err != nil || !owed && len(tx.writes) == 0 {
		return err
	}
	return tx.CommitAs(ctx, "%s %s %s", verb, tx.Snapshot.Name, task.ID)
}
