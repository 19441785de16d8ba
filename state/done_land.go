package state

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
)

// land brings a task's checked code into home, under the landing lock. Until
// its last step nothing at home changes but the task's journal.
func (l *ledger) land(ctx context.Context, request DoneRequest) (*ledger, error) {
	w, err := l.enter(request.Task, Input{})
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.requireLandable(ctx, request.Stage); err != nil {
		return nil, err
	}
	merged, found, err := w.earlierMerge()
	if err == nil && !found && !w.progress.Track.Judges {
		err = w.prepareLanding(ctx)
	}
	if err != nil {
		return nil, err
	}
	err = w.transactAt(ctx, false, func(tx *transaction) error {
		tx.surveyAhead()
		if !found {
			if merged, err = w.merge(tx); err != nil {
				return err
			}
		}
		if err := tx.landed(w, merged, request.Summary); err != nil || found {
			return err
		}
		return w.advanceHome(tx.head.Commit, merged.Commit)
	})
	if err == nil {
		w.moveSubmodules(ctx, merged.Onto, merged.Commit, w.tree)
		w.noteUnpushed()
	}
	return w.ledger, err
}

// requireLandable makes every refusal that needs no commit and no check, before either is spent.
func (w *workspace) requireLandable(ctx context.Context, stage Stage) error {
	if err := w.requireUnchanged(ctx, stage, flow.Land); err != nil {
		return err
	}
	if changed := w.changedRules(); len(changed) > 0 && !w.progress.Track.Judges {
		return fault.New(fault.Refused, "config_changed", "task %s changes %s, which says how it is judged. Undo that change and verify again, or have a person excuse it", w.task.ID, someOf(changed)).
			WithFix("%s", w.progress.WaiveCommand(flow.GateConfig))
	}
	return w.transactAt(ctx, false, func(tx *transaction) error {
		if err := tx.writePages(w.task.ID); err != nil {
			return err
		}
		return tx.judge()
	})
}

// earlierMerge finds the merge of a `done` that was killed after it had moved home.
func (w *workspace) earlierMerge() (git.Merge, bool, error) {
	owed := w.progress.Evidence != nil && w.progress.Evidence.Owed
	if !w.inWorktree() || w.base != w.head.Commit || len(w.work) > 0 || owed || !w.tree.Holds(w.head.Commit, w.Whole) {
		return git.Merge{}, false, nil
	}
	merged, found, err := w.tree.MergeOf(w.head.Commit, w.homeHead.Commit)
	if err != nil || !found {
		return merged, false, err
	}
	found, err = w.holdsCheckedCode(merged.Commit)
	return merged, found, err
}

// holdsCheckedCode reports whether a commit or tree differs from the working files in state files alone.
func (w *workspace) holdsCheckedCode(object git.OID) (bool, error) {
	changes, err := w.tree.Diff(w.Whole, object)
	return !holdsCode(changes, w.isState), err
}

// prepareLanding leaves the task committed on home's current code, with its checks passed there.
func (w *workspace) prepareLanding(ctx context.Context) error {
	for _, fold := range []func() error{w.keepScratchOut, w.keepUnreviewedOut, w.keepRiskyOut} {
		if err := fold(); err != nil {
			return err
		}
	}
	if err := w.commitWork(""); err != nil {
		return err
	}
	if w.inWorktree() {
		behind, err := w.behind(w.homeHead.Commit)
		if err == nil && behind {
			err = w.rebase(ctx)
		}
		if evidence := w.progress.Evidence; err == nil && evidence != nil && evidence.Owed {
			err = w.setUpAgain(ctx)
		}
		if err != nil {
			return err
		}
	}
	committed := w.Code
	if _, err := w.recheck(ctx); err != nil || w.Code == committed && !w.inWorktree() {
		return err
	}
	// Setup or the formatter may have rewritten files, and the checks have seen that.
	return w.commitWork("")
}
