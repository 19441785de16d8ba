package state

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/record"
)

// GateRequest runs a plan's final gate.
type GateRequest struct {
	// Skip holds steps to leave to a person, which makes the gate PARTIAL.
	Skip []Gate
	// Accept runs nothing: a person vouches for the steps that the last, PARTIAL run left, or overrules the final review.
	Accept bool
	Reason string
	// Review is the final review, where the workflow has one. The steps run first, unless they have passed on this code.
	Review Input
}

// GateStep is one row of a phase's integration verification or of the final gate.
type GateStep struct {
	Name Gate `json:"name"`
	// Result is PASS, FAIL or SKIP.
	Result Verdict `json:"result"`
	Detail string  `json:"detail"`
	// Owed is the command of a step that applies and did not run.
	Owed string `json:"owed,omitempty"`
}

func gateStepsOf(steps []flow.Step) []GateStep {
	var list []GateStep
	for _, s := range steps {
		list = append(list, GateStep{Name: Gate(s.Name), Result: Verdict(s.Mark), Detail: s.Detail, Owed: s.Owed})
	}
	return list
}

// GateResult is a final gate whose steps stand passed.
type GateResult struct {
	Reply
	// Verdict is PASS, or PARTIAL for a gate that a person accepted. After a final review it is that review's.
	Verdict Verdict    `json:"verdict"`
	Steps   []GateStep `json:"steps"`
	// Record is the report's file.
	Record string `json:"record"`
	// Complete is false while the final review is owed, or has opened tasks again.
	Complete bool         `json:"complete"`
	Findings []Finding    `json:"findings,omitempty"`
	Summary  *PlanSummary `json:"summary,omitempty"`
}

// Gate runs every step of the final gate afresh on home's commit, and commits
// the report. FAIL and PARTIAL are errors, with the steps in their details.
func (r *Repo) Gate(ctx context.Context, request GateRequest) (*GateResult, error) {
	return onPlan(r, func(l *ledger) (*GateResult, error) {
		if err := l.requireGateRequest(request); err != nil {
			return nil, err
		}
		if request.Review.JSON != nil {
			if result, finished, err := l.finishFinalReview(ctx); finished || err != nil {
				return result, err
			}
		}
		if err := l.requireAllTicked(); err != nil {
			return nil, err
		}
		if request.Review.JSON != nil {
			return l.finalReview(ctx, request)
		}
		l, err := l.gate(ctx, request)
		if err != nil {
			return nil, err
		}
		return l.gateResult()
	})
}

// gate runs the steps or accepts them, and fails unless they then stand passed.
func (l *ledger) gate(ctx context.Context, request GateRequest) (_ *ledger, err error) {
	e, checks := flow.Event{Kind: flow.Waived, Reason: request.Reason}, []Check(nil)
	if !request.Accept {
		if e, checks, err = l.runFinalGate(ctx, request); err != nil {
			return nil, err
		}
	}
	if l, err = l.transact(ctx, func(tx *transaction) error { return tx.gated(e) }); err != nil || l.course.Checked() {
		return l, err
	}
	final := l.course.Gated.Final
	return nil, detailed(l.gateRefusal(), ErrorDetails{Verdict: Verdict(final.Verdict), Steps: gateStepsOf(final.Steps), Record: l.gatePath(), Checks: checks})
}

func (l *ledger) gateResult() (result *GateResult, err error) {
	final := l.course.Gated.Final
	result = &GateResult{Verdict: Verdict(final.Verdict), Steps: gateStepsOf(final.Steps), Record: l.gatePath(), Complete: l.course.Passed()}
	if l.course.Stuck() {
		return nil, l.stuck()
	} else if !result.Complete {
		l.note("The final review is owed.")
		result.Next = l.gateCommands()
		return result, nil
	}
	l.note("The plan is complete.")
	if result.Next = []string{"notch status"}; final.Reviewed {
		result.Summary, err = l.planSummary()
	}
	return result, err
}

func (l *ledger) gatePath() string { return path.Join(l.ReviewDir(), record.GateName) }

// gateOwed reports whether the final gate has yet to pass. A plan with no tasks owes none.
func (l *ledger) gateOwed() bool {
	return len(l.workflow.Gate) > 0 && len(l.plan.Tasks) > 0 && !l.course.Passed()
}

func (l *ledger) requireGateRequest(request GateRequest) error {
	unknown := slices.IndexFunc(request.Skip, func(step Gate) bool { return !slices.Contains(l.workflow.Gate, flow.CheckName(step)) })
	switch {
	case len(l.workflow.Gate) == 0:
		return fault.New(fault.Refused, "no_gate", "workflow %s has no final gate", l.workflow.Name).WithFix("notch next")
	case request.Review.JSON != nil && (l.workflow.GateReview == nil || request.Accept):
		return fault.New(fault.BadInput, "usage", "--from hands in the final review of a workflow that has one, and does not go with --accept").WithFix("notch gate")
	case unknown >= 0:
		return fault.New(fault.BadInput, "usage", "%q is not a step of the gate; these are: %s", request.Skip[unknown], someOf(l.workflow.Gate)).
			WithFix("notch gate --skip STEP --reason REASON")
	case request.Accept && len(request.Skip) > 0, (request.Accept || len(request.Skip) > 0) && strings.TrimSpace(request.Reason) == "":
		return fault.New(fault.BadInput, "usage", "give either --skip or --accept, with a reason, which goes on record").WithFix("notch gate --skip STEP --reason REASON")
	}
	return nil
}

func (l *ledger) requireAllTicked() error {
	if len(l.plan.Tasks) == 0 {
		return fault.New(fault.Refused, "plan_open", "the final gate runs once every task is done, and %s has no tasks yet", l.Name).WithFix("notch next")
	}
	if l.workLeft() {
		return fault.New(fault.Refused, "plan_open", "the final gate runs once every task is done, and %s has work left", l.Name).WithFix("notch next")
	}
	if l.course.Workflow == "" {
		return nil
	}
	// Or a task could be deleted from an approved plan instead of done.
	return l.requireNewWork()
}

// gated records a run of the gate or its acceptance, which counts only if nothing has landed meanwhile.
func (tx *transaction) gated(e flow.Event) error {
	if err := tx.requireAllTicked(); err != nil {
		return err
	}
	run := &e
	if e.Kind != flow.Gated {
		run = tx.course.Gated
	}
	if err := tx.requireGated(run, tx.head); err != nil {
		return err
	}
	if err := tx.recordPlan(e); err != nil {
		return err
	}
	if err := tx.rewrite(tx.gatePath(), record.Gate(tx.Name, tx.course)); err != nil {
		return err
	}
	return tx.commitAs("gate %s: %s", tx.Name, tx.course.Gated.Final.Verdict)
}

// requireGated refuses a run of the gate, if there is one, that did not see home's code.
func (l *ledger) requireGated(run *flow.Event, head git.Head) error {
	if run == nil {
		return nil
	}
	moved, err := l.workBetween(run.Code.Head, flow.Hash(head.Commit))
	if err != nil || len(moved) == 0 {
		return err
	}
	return fault.New(fault.Refused, "stale_evidence", "home's code has changed since the gate began its run, so that run does not count: %s", someOf(paths(moved))).
		WithFix("notch gate")
}

// gateRefusal says what follows from a last run that did not pass.
func (l *ledger) gateRefusal() *fault.Error {
	var failed, owed []string
	for _, step := range l.course.Gated.Final.Steps {
		if step.Mark == flow.Fail {
			failed = append(failed, string(step.Name))
		} else if step.Owed != "" {
			owed = append(owed, step.Owed)
		}
	}
	if len(failed) > 0 {
		advice := "Reopen the task at fault"
		if slices.ContainsFunc(l.workflow.Tracks, flow.Track.ReviewsPhase) {
			advice += ", which also resets its phase's review"
		}
		return fault.New(fault.Refused, "gate_failed", "the final gate is FAIL, at: %s. %s", someOf(failed), advice).
			WithFix("notch reopen TASK --reason REASON")
	}
	return fault.New(fault.NeedsHuman, "gate_partial", "the final gate is PARTIAL. Run `notch gate` where every step can run; or a person runs what is left, and vouches for it:\n%s",
		strings.Join(owed, "\n")).WithFix("notch gate --accept --reason REASON")
}

// changedSinceGate returns the code that has been committed since the final gate passed.
// The plan stays complete, or all later work in the repository would open it again.
func (l *ledger) changedSinceGate() []string {
	if !l.course.Passed() {
		return nil
	}
	head, err := l.repo.home.Head()
	if err != nil {
		return nil
	}
	work, err := l.workBetween(l.course.Gated.Code.Head, flow.Hash(head.Commit))
	if err == nil {
		return paths(work)
	}
	// A squash or a shallow clone has lost the gate's commit. The name of its code is still on record.
	if code, err := l.codeOf(head.Commit); err == nil && code == l.course.Gated.Code.Tree {
		return nil
	}
	return []string{"files that git cannot name, since it no longer has the gate's commit"}
}

// codeOf returns the name of a commit's tree without the state files.
func (l *ledger) codeOf(commit git.OID) (flow.Hash, error) {
	objects, err := l.repo.home.History()
	if err != nil {
		return "", err
	}
	defer objects.Close()
	revision, err := objects.Commit(commit)
	if err != nil {
		return "", err
	}
	var state []string
	for _, location := range l.allPlans() {
		state = append(state, stateFiles(location)...)
	}
	name, err := revision.Files.NameWithout(state)
	return flow.Hash(name), err
}

// gateCommands are the next commands of a plan that has only its gate left.
func (l *ledger) gateCommands() []string {
	switch {
	case l.course.Stuck():
		refusal := l.stuck()
		l.note("%s.", sentence(refusal.Message))
		return []string{refusal.Fix}
	case l.course.Checked():
		return []string{"notch brief --gate"}
	case l.course.Gated != nil:
		refusal := l.gateRefusal()
		l.note("Last time, %s. See %s. Unless the cause is gone: %s", refusal.Message, l.gatePath(), l.address(refusal.Fix))
	}
	return []string{"notch gate"}
}
