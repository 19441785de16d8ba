package land

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// land brings a task's checked code into home, under the landing lock. Until
// its last step nothing at home changes but the task's journal.
func land(ctx context.Context, s *store.Snapshot, request DoneRequest) (*store.Snapshot, error) {
	w, err := workspace.Enter(ctx, s, request.Task, submission.Input{})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := requireLandable(ctx, w, request.Stage); err != nil {
		return nil, err
	}
	way, err := chooseWay(ctx, w)
	if err != nil {
		return nil, err
	}
	if err := way.prepare(ctx); err != nil {
		return nil, err
	}
	var merge git.Merge
	err = w.Transact(ctx, func(tx *store.Transaction) (err error) {
		tx.PrefetchStatus(ctx)
		merge, err = way.build(ctx, tx.Head.Commit)
		if err != nil {
			return err
		}
		if err := recordLanding(ctx, tx, w, merge, request.Summary); err != nil {
			return err
		}
		return way.advance(ctx, tx.Head.Commit, merge.Commit)
	})
	if err != nil {
		return nil, err
	}
	worktree.MoveSubmodules(ctx, w.Snapshot, merge.Onto, merge.Commit, w.Tree)
	noteUnpushed(ctx, w)
	return w.Snapshot, nil
}

// requireLandable makes every refusal that needs no commit and no check, before either is spent.
func requireLandable(ctx context.Context, w *workspace.Workspace, stage reply.Stage) error {
	if err := w.RequireUnchanged(ctx, stage, flow.Land); err != nil {
		return err
	}
	if changed := work.ChangedRules(w); len(changed) > 0 && !w.State.Track.ChangesNoCode() {
		return fault.Refused(errcode.ConfigChanged, "task %s changes %s, which says how it is judged. "+
			"Undo that change and verify again, or have a person excuse it", w.Task.ID, prose.SomeOf(changed)).
			WithFix("%s", w.State.WaiveCommand(flow.GateConfig))
	}
	return w.Transact(ctx, func(tx *store.Transaction) error {
		if err := tx.WritePages(ctx, w.Task.ID); err != nil {
			return err
		}
		return tx.RequireValid(ctx)
	})
}
