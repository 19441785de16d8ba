package store

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/screen"
)

// RequireValid refuses a state commit that the commit hook would refuse, so that an invalid hand edit cannot be
// committed along with notch's changes.
func (tx *Transaction) RequireValid(ctx context.Context) error {
	if err := tx.requireNoRiskyState(ctx); err != nil {
		return err
	}
	violations, err := tx.Violations(ctx)
	if err != nil {
		return err
	}
	return tx.refuse(violations)
}

// refuse returns the refusal of the violations, or nil if none counts.
func (tx *Transaction) refuse(violations []invariant.Violation) error {
	violations = slices.DeleteFunc(violations, func(v invariant.Violation) bool { return !blocksCommit(v) })
	if len(violations) == 0 {
		return nil
	}
	restoreInHome := "git -C " + shell.Quote(tx.Snapshot.Repo.Home.Root) + " restore"
	for i := range violations {
		violations[i].Fix = strings.Replace(violations[i].Fix, "git restore", restoreInHome, 1)
	}
	return reply.RefuseViolations("uncommitted edits to the plan's state break the rules", violations)
}

// blocksCommit is false only for a step ticked early, which finishes no task and may date from before notch.
func blocksCommit(v invariant.Violation) bool { return v.Code != errcode.EarlyStep }

// Violations judges the state files, as the writes would leave them, against HEAD.
func (tx *Transaction) Violations(ctx context.Context) ([]invariant.Violation, error) {
	s := tx.Snapshot
	paths, err := tx.ChangedState(ctx)
	if err != nil {
		return nil, err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	violations, err := invariant.Judge(s.Location, invariant.Change{
		Paths: paths, Before: blobs.At(tx.Head.Commit), After: tx.preview, Memo: s.Repo.Memo, InFlight: tx.inFlight(),
	})
	s.OfferHere(violations, flow.Task.InFlight)
	return violations, err
}

// Ticked reports whether the task's box is ticked, other than by an uncommitted edit that the rules refuse.
func (tx *Transaction) Ticked(ctx context.Context, task *plan.Task) (bool, error) {
	if task.Mark != plan.Done {
		return false, nil
	}
	violations, err := tx.Violations(ctx)
	refusesTick := func(v invariant.Violation) bool { return v.Code == errcode.UnprovenTick && v.Line == task.Line }
	return !slices.ContainsFunc(violations, refusesTick), err
}

// requireNoRiskyState refuses a state commit that would take in a risky file from the plan's folders.
func (tx *Transaction) requireNoRiskyState(ctx context.Context) error {
	names, err := tx.ChangedState(ctx)
	if err != nil {
		return err
	}
	return tx.requireNoRiskyPages(ctx, names)
}

// requireNoRiskyPages is requireNoRiskyFiles without the journals and the board, which only notch writes.
func (tx *Transaction) requireNoRiskyPages(ctx context.Context, names []string) error {
	names = slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) == ".ndjson" })
	return tx.requireNoRiskyFiles(ctx, names)
}

// requireNoRiskyFiles refuses the risky ones among those of the plan's files that home has never committed.
func (tx *Transaction) requireNoRiskyFiles(ctx context.Context, names []string) error {
	files, err := tx.ListUncommitted(ctx)
	if err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(files, func(file git.Uncommitted) bool { return file.New && file.Path == name })
	})
	findings, err := screen.Screen{Tree: tx.Snapshot.Repo.Home}.Working(ctx, fresh)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fault.Refused(errcode.RiskyFile, "this command would commit what notch does not commit unasked: %s. "+
		"Move each out of the plan's folder, or take the secret out of it. "+
		"If one does belong in the repository, commit it yourself", screen.List(findings)).WithFix("notch next")
}

// inFlight returns a test of whether a task is in flight on home's branch once the writes are made.
func (tx *Transaction) inFlight() func(plan.ID) bool {
	s := tx.Snapshot
	onBranch := s.InFlightOn(tx.Head.Branch)
	return func(id plan.ID) bool {
		return slices.Contains(s.InProgress, id) && slices.Contains(s.Recorded, id) || onBranch(id)
	}
}
