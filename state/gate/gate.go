// Package gate runs a plan's final gate, and takes the review that follows it.
package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
)

// GateRequest runs a plan's final gate.
type GateRequest struct {
	// Skip holds steps to leave to a person, which makes the gate PARTIAL.
	Skip []reply.Gate
	// Accept runs nothing: a person vouches for the steps that the last, PARTIAL run left,
	// or overrules the final review.
	Accept bool
	Reason string
	// Review is the final review, where the workflow has one.
	// The steps run first, unless they have passed on this code.
	Review submission.Input
}

// GateResult is the outcome of a final gate whose steps have passed or been accepted.
type GateResult struct {
	reply.Reply
	// Verdict is PASS, or PARTIAL for a gate that a person accepted. After a final review it is that review's.
	Verdict reply.Verdict    `json:"verdict"`
	Steps   []reply.GateStep `json:"steps"`
	// Record is the report's file.
	Record string `json:"record"`
	// Complete is false while the final review is still due, or has reopened tasks.
	Complete bool            `json:"complete"`
	Findings []reply.Finding `json:"findings,omitempty"`
	Summary  *PlanSummary    `json:"summary,omitempty"`
}

// Run runs every step of the final gate afresh on home's commit, and commits
// the report. FAIL and PARTIAL are errors, with the steps in their details.
func Run(ctx context.Context, r *repo.Repo, request GateRequest) (*GateResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*GateResult, error) {
		if err := requireValidRequest(s.Workflow, request); err != nil {
			return nil, err
		}
		if request.Review.JSON != nil {
			if result, finished, err := finishFinalReview(ctx, s); finished || err != nil {
				return result, err
			}
		}
		if err := policy.RequireAllTicked(s); err != nil {
			return nil, err
		}
		if request.Review.JSON != nil {
			return finalReview(ctx, s, request)
		}
		s, err := runSteps(ctx, s, request)
		if err != nil {
			return nil, err
		}
		return gateResult(ctx, s)
	})
}

// runSteps runs the steps, or records their acceptance, and fails unless they then count as passed.
func runSteps(ctx context.Context, s *store.Snapshot, request GateRequest) (*store.Snapshot, error) {
	e := flow.Event{Kind: flow.Waived, Reason: request.Reason}
	run := &gateRun{snapshot: s, request: request}
	if !request.Accept {
		var err error
		e, err = run.allSteps(ctx)
		if err != nil {
			return nil, err
		}
	}
	s, err := transition.Run(ctx, s, func(tx *store.Transaction) error { return recordGate(ctx, tx, e) })
	if err != nil || s.PlanState.Checked() {
		return s, err
	}
	final := s.PlanState.Gated.Final
	return nil, reply.Detailed(policy.GateRefusal(s), reply.ErrorDetails{
		Verdict: reply.Verdict(final.Verdict), Steps: reply.GateStepsOf(final.Steps),
		Record: s.GatePath(), Checks: run.failures,
	})
}

func gateResult(ctx context.Context, s *store.Snapshot) (result *GateResult, err error) {
	if s.PlanState.Stuck() {
		return nil, policy.FinalReviewStuck(s)
	}
	final := s.PlanState.Gated.Final
	result = &GateResult{
		Verdict: reply.Verdict(final.Verdict), Steps: reply.GateStepsOf(final.Steps),
		Record: s.GatePath(), Complete: s.PlanState.Passed(),
	}
	if !result.Complete {
		s.Note("The final review is owed.")
		result.Next = policy.GateCommands(s)
		return result, nil
	}
	s.Note("The plan is complete.")
	result.Next = []string{"notch status"}
	if final.Reviewed {
		result.Summary, err = planSummary(ctx, s)
	}
	return result, err
}

// requireValidRequest refuses flags that the workflow does not support, or that conflict.
func requireValidRequest(w *workflow.Workflow, request GateRequest) error {
	const skipFix = "notch gate --skip STEP --reason REASON"
	switch {
	case len(w.Gate) == 0:
		return fault.Refused(errcode.NoGate, "workflow %s has no final gate", w.Name).WithFix("notch next")
	case request.Review.JSON != nil && (w.GateReview == nil || request.Accept):
		return fault.BadInput(errcode.Usage,
			"--from hands in the final review of a workflow that has one, and does not go with --accept").
			WithFix("notch gate")
	}
	for _, step := range request.Skip {
		if !slices.Contains(w.Gate, evidence.CheckName(step)) {
			return fault.BadInput(errcode.Usage,
				"%q is not a step of the gate; these are: %s", step, prose.SomeOf(w.Gate)).WithFix(skipFix)
		}
	}
	skips := len(request.Skip) > 0
	lacksReason := (request.Accept || skips) && strings.TrimSpace(request.Reason) == ""
	if request.Accept && skips || lacksReason {
		return fault.BadInput(errcode.Usage, "give either --skip or --accept, with a reason, which goes on record").
			WithFix(skipFix)
	}
	return nil
}

// recordGate records a run of the gate or its acceptance, which counts only if nothing has landed meanwhile.
func recordGate(ctx context.Context, tx *store.Transaction, e flow.Event) error {
	s := tx.Snapshot
	if err := policy.RequireAllTicked(s); err != nil {
		return err
	}
	run := &e
	if e.Kind != flow.Gated {
		run = s.PlanState.Gated
	}
	if err := policy.RequireGated(ctx, s, run, tx.Head); err != nil {
		return err
	}
	if err := tx.RecordPlan(e); err != nil {
		return err
	}
	if err := tx.Rewrite(s.GatePath(), record.Gate(s.Name, s.PlanState)); err != nil {
		return err
	}
	if err := commitCompletingEdits(ctx, tx); err != nil {
		return err
	}
	return tx.CommitAs(ctx, "gate %s: %s", s.Name, s.PlanState.Gated.Final.Verdict)
}

// commitCompletingEdits includes the user's edits to the plan in the commit if the committed plan has an open task.
// Otherwise the commit would show a passed gate for an incomplete plan.
func commitCompletingEdits(ctx context.Context, tx *store.Transaction) error {
	s := tx.Snapshot
	versions, err := tx.PlanVersions(ctx)
	if err != nil || versions.Committed == nil {
		return err
	}
	committed, err := s.Dialect().Parse(versions.Committed)
	if err != nil || !committed.Complete() {
		s.Note("The commit has your edits to %s, since the plan is not complete without them.", s.File)
		tx.TakeWholePlan()
	}
	return nil
}
