package store

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store/writes"
)

// Record puts events through the engine and queues them for the task's journal.
// Queue the edit that marks the task [-] before its first event, and the one that takes [-] away after its last.
func (tx *Transaction) Record(id plan.ID, events ...flow.Event) error {
	s := tx.Snapshot
	state, err := s.TaskState(id)
	if err != nil {
		return err
	}
	state, events, err = tx.takeJournal(state, events)
	if err != nil {
		return err
	}
	records := make([][]byte, len(events))
	for i, e := range events {
		s.addWording(id, &e)
		if e.Claim != nil && e.Claim.Definition != state.Claim.Definition && e.Claim.Definition == s.Workflow.Digest {
			tx.keepDefinition(&e)
		}
		state, e, err = state.Decide(e, tx.Actor, tx.Now, s.Journals.Definition)
		if err != nil {
			return err
		}
		records[i], err = journal.Encode(e)
		if err != nil {
			return err
		}
	}
	if err := s.RequireClaim(id); err != nil {
		return err
	}
	if err := tx.hold(id); err != nil {
		return err
	}
	s.Replayed[id] = state
	s.Recorded = append(s.Recorded, id)
	if state.Status != flow.Done {
		s.Landing = without(s.Landing, id)
	}
	if !state.InFlight() {
		s.InProgress = without(s.InProgress, id)
	} else if !slices.Contains(s.InProgress, id) {
		s.InProgress = append(s.InProgress, id)
	}
	tx.writes = append(tx.writes, writes.Addition{Name: s.Repo.Held(s.Journal(id)), Records: records})
	return nil
}

// RecordPlan puts an event through the engine and queues it for the plan's own journal.
func (tx *Transaction) RecordPlan(e flow.Event) error {
	e, err := tx.Snapshot.PlanState.Decide(e, tx.Actor, tx.Now)
	if err != nil {
		return err
	}
	record, err := journal.Encode(e)
	if err != nil {
		return err
	}
	tx.writes = append(tx.writes, writes.Addition{Name: tx.Snapshot.PlanJournal(), Records: [][]byte{record}})
	return nil
}

// IgnoreSeenClaim stops counting the task as another clone's, so that the remote decides whether it still is.
func (tx *Transaction) IgnoreSeenClaim(id plan.ID) {
	tx.Snapshot.ClaimedElsewhere = without(tx.Snapshot.ClaimedElsewhere, id)
}

func without(ids []plan.ID, id plan.ID) []plan.ID {
	return slices.DeleteFunc(ids, func(other plan.ID) bool { return other == id })
}

// Edit queues a new text of the plan.
func (tx *Transaction) Edit(text []byte) error {
	s := tx.Snapshot
	if bytes.Equal(text, s.text) {
		return s.setText(s.text)
	}
	if err := writes.RequireRoom(s.File, len(text), plan.MaxBytes); err != nil {
		return err
	}
	tx.writes = append(tx.writes, writes.Replacement{Name: s.File, Old: s.text, Data: text})
	return s.setText(text)
}

// OpenBox turns the box of a task that is to be in progress: to [-], or where the plan shows no marks to [ ].
func (tx *Transaction) OpenBox(id plan.ID) error {
	s := tx.Snapshot
	s.shown[id] = true
	if s.Plan.Task(id).Written() == plan.InProgress {
		return tx.Edit(s.Plan.SetMark(id, plan.InProgress))
	}
	return tx.Edit(s.Plan.SetMark(id, s.markInFlight()))
}

// ClearBox clears the box of a task that is no longer in progress, and keeps a block that it has.
func (tx *Transaction) ClearBox(task *plan.Task) error {
	delete(tx.Snapshot.shown, task.ID)
	if task.Blocked {
		return tx.Edit(tx.Snapshot.Plan.Block(task.ID, task.BlockedReason))
	}
	return tx.Edit(tx.Snapshot.Plan.SetMark(task.ID, plan.Pending))
}

// Create queues a file, unless it is there.
func (tx *Transaction) Create(name string, data []byte) {
	if _, err := tx.preview(name); errors.Is(err, fs.ErrNotExist) {
		tx.writes = append(tx.writes, writes.Replacement{Name: name, Data: data})
	}
}

// Rewrite queues new content for a file, unless it is unchanged. A Markdown page that differs only in formatting is
// left alone.
func (tx *Transaction) Rewrite(name string, data []byte) error {
	old, err := tx.preview(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	reformatted := path.Ext(name) == ".md" && typeset.Wording(string(old)) == typeset.Wording(string(data))
	if !bytes.Equal(old, data) && !reformatted {
		tx.writes = append(tx.writes, writes.Replacement{Name: name, Old: old, Data: data})
	}
	return nil
}

// Reformat queues new content for a page even if only its formatting differs, which Rewrite would skip.
func (tx *Transaction) Reformat(name string, data []byte) error {
	old, err := tx.preview(name)
	tx.writes = append(tx.writes, writes.Replacement{Name: name, Old: old, Data: data})
	return err
}

// Move queues the renaming of a file or a folder. The commit then holds the moves' paths, and no other state file.
func (tx *Transaction) Move(from, to string, paths []string) {
	tx.writes = append(tx.writes, writes.Move{From: from, To: to})
	tx.moved = sets.Sorted(tx.moved, paths)
}

// preview reads a file as the writes would leave it.
func (tx *Transaction) preview(name string) ([]byte, error) {
	data, err := tx.Snapshot.Repo.Read(name)
	for _, w := range tx.writes {
		if w.Target() == name && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			data, err = w.Preview(data), nil
		}
	}
	return data, err
}
