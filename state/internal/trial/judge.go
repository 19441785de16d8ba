package trial

import (
	"context"

	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/runner"
)

// Judge compares a check's new result with the base's, and amends it. Failures that are not the task's are passed over,
// and a pass without test counts becomes a failure if the base's run has counts.
func (t *Trial) Judge(ctx context.Context, c evidence.Check, result *runner.Result) (compare.Blame, error) {
	if !isCompared(c) || t.Stage.Expect == workflow.ExpectFailure && !isSuite(c.Name) {
		return compare.Blame{}, nil
	}
	w := t.Workspace
	now, err := runOf(ctx, w.Tree, w.Files.Whole, *result)
	if err != nil {
		return compare.Blame{}, err
	}
	subject := t.newSubject(c, now)
	if t.Stage.Expect == workflow.ExpectFailure {
		return compare.Blame{}, nil
	}
	blame, err := t.blame(ctx, subject)
	if err != nil {
		return blame, err
	}
	if blame.Over != nil {
		result.PassOver(blame.Over)
	}
	if result.Recorded.Outcome() != evidence.Passed {
		return blame, nil
	}
	if err := t.requireCounts(ctx, subject, result); err != nil || result.Recorded.Flaw != "" {
		return blame, err
	}
	t.remember(ctx, c, w.Files.Whole, subject.Now)
	return blame, nil
}

// isCompared reports whether a check is compared with the base. Checks that prove nothing, only read files or start a
// server are not.
func isCompared(c evidence.Check) bool {
	return c.Name.Proves() && !c.Name.Reads() && c.Name != evidence.CheckSmoke
}

func (t *Trial) blame(ctx context.Context, subject *compare.Subject) (compare.Blame, error) {
	switch {
	case subject.Now.Passed:
		return compare.Blame{}, nil
	case t.reviewsOthers() && subject.Kind != compare.Own && !subject.FoundNoTests():
		// A reviewing task's base already contains the work under review, so comparing with it would excuse every
		// failure.
		return compare.Blame{Over: t.standing.PassOver(subject.Label, subject.Now, true)}, nil
	}
	return subject.Blame(ctx, t.ExpectFail && t.ChangesOnlyTests())
}

func (t *Trial) reviewsOthers() bool {
	return t.State.Track.Covers(workflow.ItsContext) || t.State.Claim.Since != ""
}

func (t *Trial) requireCounts(ctx context.Context, subject *compare.Subject, result *runner.Result) error {
	if subject.Kind != compare.Suite || !subject.Change.SourceChanged() && !subject.Change.TestsChanged() {
		return nil
	}
	silent, err := subject.NoCounts(ctx)
	if silent {
		result.Refuse(evidence.NoCounts)
	}
	return err
}

// FailsOnBase reports whether a check that was judged fails on the base too.
func (t *Trial) FailsOnBase(ctx context.Context, c evidence.Check) (bool, error) {
	subject, judged := t.subjects[c]
	if !judged {
		return false, nil
	}
	base, err := subject.Base(ctx)
	return !base.Passed, err
}

// MendedInHome reports whether home has moved on from the base, to code on which the check passes.
func (t *Trial) MendedInHome(ctx context.Context, c evidence.Check) (bool, error) {
	w := t.Workspace
	home := w.HomeHead.Commit
	if !w.InWorktree() || t.equalsBase(ctx, home) {
		return false, nil
	}
	if run, found := t.recall(ctx, c, home); found {
		return run.Passed, nil
	}
	run, err := t.run(ctx, c, home, nil)
	if err == nil && !run.Void {
		t.remember(ctx, c, home, run)
	}
	return run.Passed, err
}
