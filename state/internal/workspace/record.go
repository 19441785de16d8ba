package workspace

import (
	"context"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// Record appends events, which count only if the task has not moved since the workspace was entered.
func (w *Workspace) Record(ctx context.Context, events ...flow.Event) error {
	w.Pin(ctx)
	return w.Transact(ctx, func(tx *store.Transaction) error { return w.RecordIn(ctx, tx, events...) })
}

// Pin starts, in the background, to point a ref at the working files' tree so that git does not collect it. It does
// nothing if the journal's last tree is the same.
func (w *Workspace) Pin(ctx context.Context) {
	refs := w.Tree.Refs()
	ref := w.Snapshot.Local.Ref("trees", w.Task.ID)
	whole := w.Files.Whole
	known := w.KnownCode(whole) != ""
	w.pinned = background.Start(func() (git.OID, error) {
		if known {
			return whole, nil
		}
		return whole, refs.Pin(ctx, ref, whole)
	})
}

// RecordIn records events about the working files, once those are pinned, and writes the pages that follow.
func (w *Workspace) RecordIn(ctx context.Context, tx *store.Transaction, events ...flow.Event) error {
	s := tx.Snapshot
	id := w.Task.ID
	before := s.Replayed[id]
	if err := tx.Record(id, events...); err != nil {
		return err
	}
	if err := postFacts(tx, before, s.Replayed[id]); err != nil {
		return err
	}
	if err := tx.WriteRounds(id); err != nil {
		return err
	}
	if _, err := w.pinned(); err != nil {
		return err
	}
	if w.inputFile != "" {
		s.Note("%s holds what you handed in, so it is no part of the task.", w.inputFile)
		if err := s.Local.MarkScratch(w.Tree, id, []string{w.inputFile}, local.CopiedIn); err != nil {
			return err
		}
	}
	// Work has begun, so there is no start left for another agent to finish.
	if err := s.Local.SetReadiness(id, ""); err != nil {
		return err
	}
	switch {
	case verdict.Facts(s).Owes(id):
		return verdict.Finish(ctx, tx, id)
	case s.Replayed[id].Status == flow.NeedsHuman:
		return tx.CommitAs(ctx, "escalate %s %s", s.Name, id)
	}
	return nil
}

// Transact records a result that was reached with no lock held. It counts only if nobody has added to the task's
// journal meanwhile.
func (w *Workspace) Transact(ctx context.Context, decide func(*store.Transaction) error) error {
	return w.transact(ctx, false, decide)
}

// TransactShared is Transact for a stage at which several actors record in parallel. It only requires that the stage
// has not changed.
func (w *Workspace) TransactShared(ctx context.Context, decide func(*store.Transaction) error) error {
	return w.transact(ctx, true, decide)
}

func (w *Workspace) transact(ctx context.Context, shared bool, decide func(*store.Transaction) error) error {
	id := w.Task.ID
	after, err := transition.Run(ctx, w.Snapshot, func(tx *store.Transaction) error {
		_, state, err := tx.Task(ctx, reply.TaskID(id), "")
		if err != nil {
			return err
		}
		if state.Last.Seq != w.State.Last.Seq && (!shared || state.Stage != w.State.Stage) {
			const moved = "task %s was moved by another command meanwhile, so this result does not count"
			return fault.Busy(errcode.Moved, moved, id).WithFix("notch show %s", id)
		}
		return decide(tx)
	})
	if err != nil {
		return err
	}
	w.Snapshot = after
	w.Task = after.Plan.Task(id)
	w.State = after.Replayed[id]
	return nil
}

// finishKilled writes and commits the pages and state that follow from a task's last event. It runs after a refusal,
// since the refused command may be the repeat of one that was killed just after recording that event.
func finishKilled(ctx context.Context, s *store.Snapshot, typed reply.TaskID, refusal error) {
	code := reply.Explain(refusal).Code
	if code != errcode.WrongStage && code != errcode.NeedsHuman && code != errcode.NotStarted {
		return
	}
	task, state, err := s.Find(typed)
	if err != nil {
		return
	}
	if state.Status != flow.NeedsHuman && state.Last.Kind != flow.Reviewed && state.Last.Kind != flow.Logged {
		return
	}
	_, _ = transition.Run(ctx, s, func(tx *store.Transaction) error {
		_, state, err := tx.Task(ctx, reply.TaskID(task.ID), "")
		if err != nil {
			return err
		}
		if !state.InFlight() {
			return tx.CommitEvents(ctx, "send back", task)
		}
		if err := tx.WriteRounds(task.ID); err != nil || state.Status != flow.NeedsHuman {
			return err
		}
		return tx.CommitEvents(ctx, "escalate", task)
	})
}

// RequireNoPerson turns a result that was recorded into exit status 4 when a person must now decide.
func (w *Workspace) RequireNoPerson(details reply.ErrorDetails) error {
	if w.State.Status != flow.NeedsHuman {
		return nil
	}
	task := describe.Task(w.Snapshot, w.Task)
	details.Task = &task
	details.Wave = describe.WaveSummary(w.Snapshot, w.Task.ID)
	return reply.Detailed(w.State.RequireActive(), details)
}

// postFacts adds to the board what a task's newest event shows, where its stage asks for that.
func postFacts(tx *store.Transaction, before, after flow.Task) error {
	var facts []board.Fact
	if len(after.Rounds) > len(before.Rounds) {
		facts = policy.RoundFacts(after.ID, after.Rounds[len(before.Rounds)])
	} else if after.Last.Kind == flow.Checked {
		if stage := policy.RanAt(before, after); stage.Posts == workflow.PostTests {
			facts = policy.TestFacts(after.Last.Checks, before.Counters[stage.Fail.Counter])
		}
	}
	for _, fact := range facts {
		if err := tx.Post(after.ID, fact); err != nil {
			return err
		}
	}
	return nil
}
