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
	merged, found, err := earlierMerge(ctx, w)
	if err == nil && !found && !w.State.Track.Judges {
		err = prepareLanding(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	err = w.TransactAt(ctx, false, func(tx *store.Transaction) error {
		tx.PrefetchStatus(ctx)
		if !found {
			if merged, err = merge(ctx, w, tx); err != nil {
				return err
			}
		}
		if err := landed(ctx, tx, w, merged, request.Summary); err != nil || found {
			return err
		}
		return advanceHome(ctx, w, tx.Head.Commit, merged.Commit)
	})
	if err == nil {
		worktree.MoveSubmodules(ctx, w.Snapshot, merged.Onto, merged.Commit, w.Tree)
		noteUnpushed(ctx, w)
	}
	return w.Snapshot, err
}

// requireLandable makes every refusal that needs no commit and no check, before either is spent.
func requireLandable(ctx context.Context, w *workspace.Workspace, stage reply.Stage) error {
	if err := w.RequireUnchanged(ctx, stage, flow.Land); err != nil {
		return err
	}
	if changed := work.ChangedRules(w); len(changed) > 0 && !w.State.Track.Judges {
		return fault.Refused(errcode.ConfigChanged, "task %s changes %s, which says how it is judged. Undo that change and verify again, or have a person excuse it", w.Task.ID, prose.SomeOf(changed)).
			WithFix("%s", w.State.WaiveCommand(flow.GateConfig))
	}
	return w.TransactAt(ctx, false, func(tx *store.Transaction) error {
		if err := tx.WritePages(ctx, w.Task.ID); err != nil {
			return err
		}
		return tx.RequireValid(ctx)
	})
}

// earlierMerge finds the merge of a `done` that was killed after it had moved home.
func earlierMerge(ctx context.Context, w *workspace.Workspace) (git.Merge, bool, error) {
	owed := w.State.Evidence != nil && w.State.Evidence.Owed
	if !w.InWorktree() || w.Base != w.Head.Commit || len(w.Changes) > 0 || owed || !w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Whole) {
		return git.Merge{}, false, nil
	}
	merged, found, err := w.Tree.Commits().MergeOf(ctx, w.Head.Commit, w.HomeHead.Commit)
	if err != nil || !found {
		return merged, false, err
	}
	found, err = w.HoldsCheckedCode(ctx, merged.Commit)
	return merged, found, err
}

// prepareLanding leaves the task committed on home's current code, with its checks passed there.
func prepareLanding(ctx context.Context, w *workspace.Workspace) error {
	for _, fold := range []func() error{func() error { return w.KeepScratchOut(ctx) }, func() error { return w.KeepUnreviewedOut(ctx) }, func() error { return w.KeepRiskyOut(ctx) }} {
		if err := fold(); err != nil {
			return err
		}
	}
	if err := w.CommitWork(ctx, ""); err != nil {
		return err
	}
	if w.InWorktree() {
		behind, err := behind(ctx, w, w.HomeHead.Commit)
		if err == nil && behind {
			err = rebaseOntoHome(ctx, w)
		}
		if evidence := w.State.Evidence; err == nil && evidence != nil && evidence.Owed {
			err = setUpAgain(ctx, w)
		}
		if err != nil {
			return err
		}
	}
	committed := w.Code
	if _, err := work.Recheck(ctx, w); err != nil || w.Code == committed && !w.InWorktree() {
		return err
	}
	// Setup or the formatter may have rewritten files, and the checks have seen that.
	return w.CommitWork(ctx, "")
}
