package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// PlanSummary is what a finished plan came to.
type PlanSummary struct {
	Tasks int `json:"tasks"`
	// Waived and Unproven count the ticks among them that are not whole proofs.
	Waived   int `json:"waived"`
	Unproven int `json:"unproven"`
	// Reviews counts every round, the final ones too.
	Reviews int      `json:"reviews"`
	Files   []string `json:"files"`
}

// finalReview records the review of the whole plan. It succeeds whatever the verdict, unless a person must now decide.
func finalReview(ctx context.Context, s *store.Snapshot, request GateRequest) (*GateResult, error) {
	review, err := readFinalReview(ctx, s, request.Review)
	if err != nil {
		return nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err == nil && !s.UsesWorktrees() {
		err = requireCleanHome(ctx, s, head)
	}
	if err == nil && (!s.PlanState.Checked() || policy.RequireGated(ctx, s, s.PlanState.Gated, head) != nil) {
		s, err = runSteps(ctx, s, request)
	}
	if err != nil {
		return nil, err
	}
	steps := reply.GateStepsOf(s.PlanState.Gated.Final.Steps)
	if s, err = transition.Run(ctx, s, func(tx *store.Transaction) error { return reviewedFinally(ctx, tx, review) }); err != nil {
		return nil, err
	}
	return finalReviewResult(ctx, s, steps)
}

// finishFinalReview completes a review that was killed after its event and before its commit, and reports whether there was one.
func finishFinalReview(ctx context.Context, s *store.Snapshot) (_ *GateResult, found bool, err error) {
	events, err := s.Journals.Events("_plan")
	if n := len(events); n > 0 && events[n-1].Kind == flow.Voided && events[n-1].Task == "" {
		events = events[:n-1]
	}
	if err != nil || len(events) == 0 || events[len(events)-1].Kind != flow.Reviewed {
		return nil, false, err
	}
	found = verdict.OwesFinalHandBack(s)
	s, err = transition.Run(ctx, s, func(tx *store.Transaction) error {
		changed, err := tx.ChangedState(ctx)
		if err != nil || !slices.Contains(changed, tx.Snapshot.PlanJournal()) {
			return err
		}
		found = true
		if tx.Snapshot.PlanState.Gated != nil {
			if err := verdict.WriteFinalRound(tx); err != nil {
				return err
			}
		}
		return tx.CommitAs(ctx, "final review %s: %s", tx.Snapshot.Name, policy.LastFinalRound(tx.Snapshot).Word())
	})
	if err != nil || !found {
		return nil, false, err
	}
	s.Note("An interrupted final review was finished, and stands for this one.")
	result, err := finalReviewResult(ctx, s, []reply.GateStep{})
	return result, true, err
}

func finalReviewResult(ctx context.Context, s *store.Snapshot, steps []reply.GateStep) (result *GateResult, err error) {
	round := policy.LastFinalRound(s)
	result = &GateResult{Steps: steps}
	switch {
	case s.PlanState.Stuck():
		return nil, reply.Detailed(policy.FinalReviewStuck(s), reply.ErrorDetails{Verdict: reply.Verdict(round.Word()), Record: policy.FinalRoundPath(s, round)})
	case round.Verdict.Passes():
		result, err = gateResult(ctx, s)
	default:
		result.Next, result.Findings = describe.Next(s).Next[:1], reply.FindingsOf(round.Open())
	}
	if err == nil {
		result.Verdict, result.Record = reply.Verdict(round.Word()), policy.FinalRoundPath(s, round)
	}
	return result, err
}

func readFinalReview(ctx context.Context, s *store.Snapshot, input submission.Input) (flow.Review, error) {
	rubric := s.Workflow.GateReview.Rubric
	actor, err := s.Repo.Actor(ctx)
	if err != nil {
		return flow.Review{}, err
	}
	authors, err := policy.Authors(s, s.Plan.Tasks)
	switch {
	case err != nil:
		return flow.Review{}, err
	case s.PlanState.Stuck():
		return flow.Review{}, policy.FinalReviewStuck(s)
	case flow.Among(authors, actor):
		return flow.Review{}, fault.Refused(errcode.SelfReview, "%s implemented a part of the plan, and cannot review it. Hand its brief to a fresh agent", actor).
			WithFix("notch brief --gate")
	}
	review, err := submission.Review(rubric, input.JSON, submission.ReviewFlags{})
	if err == nil {
		err = rubric.Valid(review)
	}
	for i, finding := range review.Findings {
		if task := s.Plan.Find(finding.Tag); task != nil && !task.IsParent() {
			review.Findings[i].Tag = string(task.ID)
		} else if err == nil {
			err = fmt.Errorf("%s[%d].%s is %q, which is no task of the plan that can be opened again",
				rubric.ListKey(), i, rubric.Tag, finding.Tag)
		}
	}
	if err != nil {
		return review, submission.BadShape(err, input, rubric.Shape(), policy.FinalReviewCommand(authors))
	}
	return review, nil
}

func reviewedFinally(ctx context.Context, tx *store.Transaction, review flow.Review) error {
	s := tx.Snapshot
	if err := policy.RequireAllTicked(s); err != nil {
		return err
	}
	if err := policy.RequireGated(ctx, s, s.PlanState.Gated, tx.Head); err != nil {
		return err
	}
	if s.PlanState.Gated == nil {
		return fault.Busy(errcode.Moved, "the plan was moved by another command meanwhile").WithFix("notch next")
	}
	if last := s.PlanState.Judged; last != nil && last.Actor == tx.Actor && s.PlanState.Passed() && recordedAlike(*last.Review, review) {
		s.Note("That review is on record already.")
		return nil
	}
	settings := s.Workflow.GateReview
	retries, overridden := s.Settings.Limits[string(settings.Counter)]
	if !overridden {
		retries = s.Workflow.Limits[settings.Counter]
	}
	outcome := s.PlanState.Judge(settings.Rubric, review, retries)
	if err := tx.RecordPlan(flow.Event{Kind: flow.Reviewed, Review: &review, Code: s.PlanState.Gated.Code, Verdict: outcome}); err != nil {
		return err
	}
	if verdict.OwesFinalHandBack(s) {
		return verdict.HandBackFinal(ctx, tx)
	}
	if err := verdict.WriteFinalRound(tx); err != nil {
		return err
	}
	return tx.CommitAs(ctx, "final review %s: %s", s.Name, policy.LastFinalRound(s).Word())
}

func recordedAlike(a, b flow.Review) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func planSummary(ctx context.Context, s *store.Snapshot) (summary *PlanSummary, err error) {
	summary = &PlanSummary{Reviews: len(s.PlanState.Reviews)}
	if _, summary.Files, err = policy.PlanChange(ctx, s); err != nil {
		return nil, err
	}
	var counts reply.TaskCounts
	for _, task := range s.Plan.Tasks {
		counts.Add(describe.Task(s, task))
		summary.Reviews += len(s.Replayed[task.ID].Rounds)
	}
	summary.Tasks, summary.Waived, summary.Unproven = counts.Done, counts.Waived, counts.Unproven
	return summary, nil
}
