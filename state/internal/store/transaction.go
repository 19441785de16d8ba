package store

import (
	"bytes"
	"context"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/writes"
)

// Transaction is a transition being decided. Nothing reaches the disk until the
// decision is whole; the writes then happen in the order in which they were asked for.
type Transaction struct {
	Snapshot *Snapshot
	Head     git.Head
	Actor    string
	Now      time.Time

	writes []writes.Write
	// published lists the tasks whose journals go into the commit, and obsolete the files to delete once it is made.
	published []plan.ID
	obsolete  []string
	// landing is set when the transaction ends in a task's commit, and not in a state commit.
	landing *landing
	// wholePlan is true when the commit holds all the user's edits to the plan.
	wholePlan bool
	// message is that of the state commit, or empty when there is none.
	message     string
	status      func() ([]git.Uncommitted, error) // nil until git is asked
	uncommitted []git.Uncommitted                 // nil until asked for
	// moved, when it is set, is committed in place of the state files.
	moved []string
}

// Transact is the one write path: lock, load, decide, write, commit. It returns the plan as the transaction left it.
// A refusal or a failure leaves the files as they were.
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

// TransactLocked is Transact for a caller that holds the state lock.
func (s *Snapshot) TransactLocked(ctx context.Context, decide func(*Transaction) error) (*Snapshot, error) {
	if err := settleLanding(ctx, s.Repo); err != nil {
		return nil, err
	}
	tx, err := s.Rehearse(ctx, decide)
	if err != nil {
		return nil, err
	}
	apply := tx.apply
	if tx.landing != nil {
		apply = tx.applyLanding
	}
	if err := apply(ctx); err != nil {
		return nil, err
	}
	removeObsolete(tx.obsolete)
	return tx.Snapshot, nil
}

// Rehearse decides a transaction and does not apply it. It takes no lock.
func (s *Snapshot) Rehearse(ctx context.Context, decide func(*Transaction) error) (*Transaction, error) {
	tx, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	return tx, decide(tx)
}

// begin loads the plan again. The first write takes back any tick that a task in flight was given by hand.
func (s *Snapshot) begin(ctx context.Context) (*Transaction, error) {
	now := time.Now()
	actor, err := s.Repo.Actor(ctx)
	if err != nil {
		return nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	fresh, err := s.Reload()
	if err != nil {
		return nil, err
	}
	if err := fresh.RequireEditable(ctx); err != nil {
		return nil, err
	}
	tx := &Transaction{Snapshot: fresh, Head: head, Actor: actor, Now: now}
	if !bytes.Equal(fresh.text, fresh.OnDisk) {
		tx.writes = append(tx.writes, writes.Replacement{Name: fresh.File, Old: fresh.OnDisk, Data: fresh.text})
	}
	return tx, nil
}

// apply performs the writes and the commit, and takes the writes back if any of it fails.
func (tx *Transaction) apply(ctx context.Context) (err error) {
	s := tx.Snapshot
	var undo []func() error
	defer func() {
		// Stop at an undo that fails. That leaves the same state as a kill, from which the command can be run again.
		for i := len(undo) - 1; err != nil && i >= 0; i-- {
			if undo[i]() != nil {
				break
			}
		}
	}()
	var absent []string
	for _, w := range tx.writes {
		if err := s.Repo.RequireNoLink(w.Target()); err != nil {
			return err
		}
		if !s.Repo.Exists(w.Target()) {
			absent = append(absent, w.Target())
		}
	}
	for _, w := range tx.writes {
		back, err := w.Perform(s.Repo)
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

// Task returns the task that a command names. It refuses if the wrong branch is checked out, or the task is at another
// stage.
func (tx *Transaction) Task(ctx context.Context, typed reply.TaskID, stage reply.Stage) (*plan.Task, flow.Task, error) {
	task, state, err := tx.Snapshot.Find(typed)
	if err != nil {
		return task, state, err
	}
	if err := tx.Snapshot.RequireHome(ctx, state, tx.Head); err != nil {
		return task, state, err
	}
	return task, state, state.RequireStage(workflow.StageName(stage))
}

// DryRun returns a transaction that is never applied, for asking what a state commit on head would hold.
func (s *Snapshot) DryRun(head git.Head) *Transaction { return &Transaction{Snapshot: s, Head: head} }
