package work

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/trial"
)

// compares is false for a task that began under FirstRules, which do not compare with the base.
func (k *checker) compares() bool { return k.state.Rules >= flow.ProofRules }

// openTrial begins the comparisons. That is after the formatter, so the snapshot no longer changes.
func (k *checker) openTrial(ctx context.Context) *trial.Trial {
	if k.trial == nil {
		k.trial = trial.Begin(ctx, trial.Gate{
			Workspace: k.w, State: k.state, Stage: k.stage, Settings: k.settings, Due: k.due,
			ExpectFail: k.state.ExpectFail != "",
			Lease: func(ctx context.Context) (*checktree.Tree, error) {
				k.unbuilt = !k.place.inPlace()
				return k.place.lease(ctx)
			},
		})
	}
	return k.trial
}

// rebuild runs the gate's build again if a comparison has used the check tree since.
func (k *checker) rebuild(ctx context.Context, next evidence.Check) error {
	if !k.unbuilt {
		return nil
	}
	k.unbuilt = false
	build, found := k.trial.BuildBefore(next)
	if !found {
		return nil
	}
	_, err := k.place.run(ctx, build, 0)
	return err
}

// judge compares a new result with the base's. counts is false for a failure that a plan-wide waiver excuses.
func (k *checker) judge(ctx context.Context, c evidence.Check, run *runner.Result) (counts bool, err error) {
	if !k.compares() || c.Name == evidence.CheckFormat {
		return true, nil
	}
	blame, err := k.openTrial(ctx).Judge(ctx, c, run)
	if err != nil || run.Recorded.Outcome() == evidence.Passed || k.stage.Expect == workflow.ExpectFailure {
		return true, err
	}
	excused, err := k.takePlanWaiver(ctx, c)
	if err != nil || excused {
		return false, err
	}
	return true, k.advise(ctx, c, blame)
}

// takePlanWaiver applies a plan-wide waiver of the check to this task, provided that the check fails on its base too.
func (k *checker) takePlanWaiver(ctx context.Context, c evidence.Check) (bool, error) {
	waiver, found := k.w.Snapshot.PlanState.Excused[k.state.Workflow.GateOf(c.Name)]
	if !found {
		return false, nil
	}
	fails, err := k.trial.FailsOnBase(ctx, c)
	if err != nil || !fails {
		return false, err
	}
	e := flow.Event{Kind: flow.Waived, Gate: waiver.Gate, Reason: waiver.Reason, Excuser: waiver.Actor}
	k.state, _, err = k.state.Decide(e, "", k.state.Last.Time, k.w.Snapshot.Journals.Definition)
	k.ran.waivers = append(k.ran.waivers, e)
	return true, err
}

// advise sets the advice for a failed check, from how the same check did on the base.
func (k *checker) advise(ctx context.Context, c evidence.Check, blame compare.Blame) error {
	switch {
	case blame.BaseFails:
		return k.adviseOfBase(ctx, c)
	case k.trial.ChangesOnlyTests() && k.state.ExpectFail == "" && !c.Name.Reads():
		k.ran.advice = "The task changes only tests. If they are meant to fail until a later task writes the code, " +
			"say so with `verify --expect-fail REASON`."
	case k.state.ExpectFail != "" && k.trial.ChangesSource():
		k.ran.advice = "--expect-fail is only for a task that changes no source."
	case len(blame.Own) > 0:
		k.ran.advice = "Not failing on the base: " + prose.List(blame.Own, 5) + "."
	}
	return nil
}

func (k *checker) adviseOfBase(ctx context.Context, c evidence.Check) error {
	w := k.w
	mended, err := k.trial.MendedInHome(ctx, c)
	if mended {
		k.ran.advice = fmt.Sprintf("The task's base fails it too, and %s has mended that since: rebase onto it.",
			w.HomeHead.Branch)
		k.ran.fix = shell.Join("git", "-C", w.Tree.Root, "rebase", "--autostash", w.HomeHead.Branch) +
			" && " + shell.Join("notch", "verify", string(w.Task.ID))
		return err
	}
	gate := string(k.state.Workflow.GateOf(c.Name))
	waive := w.Snapshot.Runnable(shell.Join("notch", "waive", "--gate", gate, "--all", "--reason", "REASON"))
	k.ran.advice = "The base fails too, and the two outputs cannot be compared. Mend it here, " +
		"or a person can excuse it for the whole plan: " + waive + "."
	return err
}

// conclude makes the comparisons that are left once the checks have run.
func (k *checker) conclude(ctx context.Context) (err error) {
	runsCommand := func(c evidence.Check) bool { return c.Name.Proves() && !c.Name.Reads() }
	switch {
	case !k.compares():
	case k.stage.Expect == workflow.ExpectFailure:
		if k.ran.failed() {
			k.ran.comparison, err = k.openTrial(ctx).Red(ctx, k.ran.asked[len(k.ran.asked)-1])
		}
	case !k.ran.failed() && (k.stage.Rubric == nil || slices.ContainsFunc(k.due, runsCommand)):
		k.ran.comparison, err = k.openTrial(ctx).Conclude(ctx, k.ran.asked, k.ran.results)
	}
	return err
}
