package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// finalReview records the review of the whole plan. It succeeds whatever the verdict, unless a person must now decide.
func finalReview(ctx context.Context, s *store.Snapshot, request GateRequest) (*GateResult, error) {
	review, err := readFinalReview(ctx, s, request.Review)
	if err != nil {
		return nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	if !s.UsesWorktrees() {
		if err := requireCleanHome(ctx, s, head); err != nil {
			return nil, err
		}
	}
	if !s.PlanState.Checked() || policy.RequireGated(ctx, s, s.PlanState.Gated, head) != nil {
		s, err = runSteps(ctx, s, request)
		if err != nil {
			return nil, err
		}
	}
	steps := reply.GateStepsOf(s.PlanState.Gated.Final.Steps)
	s, err = transition.Run(ctx, s, func(tx *store.Transaction) error { return recordFinalReview(ctx, tx, review) })
	if err != nil {
		return nil, err
	}
	return finalReviewResult(ctx, s, steps)
}

// finishFinalReview completes a review that was killed after its event and before its commit,
// and reports whether there was one.
func finishFinalReview(ctx context.Context, s *store.Snapshot) (_ *GateResult, found bool, err error) {
	events, err := s.Journals.Events("_plan")
	if n := len(events); n > 0 && events[n-1].Kind == flow.Voided && events[n-1].Task == "" {
		events = events[:n-1]
	}
	if err != nil || len(events) == 0 || events[len(events)-1].Kind != flow.Reviewed {
		return nil, false, err
	}
	found = verdict.Facts(s).Owes(followup.FinalReview)
	s, err = transition.Run(ctx, s, func(tx *store.Transaction) error {
		changed, err := tx.ChangedState(ctx)
		if err != nil || !slices.Contains(changed, tx.Snapshot.PlanJournal()) {
			return err
		}
		found = true
		if tx.Snapshot.PlanState.Gated != nil {
			if err := verdict.WritePages(tx, followup.FinalReview); err != nil {
				return err
			}
		}
		return verdict.CommitFinalReview(ctx, tx)
	})
	if err != nil || !found {
		return nil, false, err
	}
	s.Note("An interrupted final review was finished, and stands for this one.")
	result, err := finalReviewResult(ctx, s, []reply.GateStep{})
	return result, true, err
}

func finalReviewResult(ctx context.Context, s *store.Snapshot, steps []reply.GateStep) (*GateResult, error) {
	round := policy.LastFinalRound(s)
	word := reply.Verdict(round.Word())
	page := policy.FinalRoundPath(s, round)
	if s.PlanState.Stuck() {
		return nil, reply.Detailed(policy.FinalReviewStuck(s), reply.ErrorDetails{Verdict: word, Record: page})
	}
	if !round.Verdict.Passes() {
		result := &GateResult{Verdict: word, Steps: steps, Record: page, Findings: reply.FindingsOf(round.Open())}
		result.Next = describe.Next(s).Next[:1]
		return result, nil
	}
	result, err := gateResult(ctx, s)
	if err != nil {
		return nil, err
	}
	result.Verdict = word
	result.Record = page
	return result, nil
}

func readFinalReview(ctx context.Context, s *store.Snapshot, input submission.Input) (grading.Review, error) {
	rubric := s.Workflow.GateReview.Rubric
	actor, err := s.Repo.Actor(ctx)
	if err != nil {
		return grading.Review{}, err
	}
	authors, err := policy.Authors(s, s.Plan.Tasks)
	switch {
	case err != nil:
		return grading.Review{}, err
	case s.PlanState.Stuck():
		return grading.Review{}, policy.FinalReviewStuck(s)
	case sets.ContainsFold(authors, actor):
		return grading.Review{}, fault.Refused(errcode.SelfReview,
			"%s implemented a part of the plan, and cannot review it. Hand its brief to a fresh agent", actor).
			WithFix("notch brief --gate")
	}
	review, err := parseFinalReview(s.Plan, rubric, input.JSON)
	if err != nil {
		return review, submission.BadShape(err, input, rubric.Shape(), policy.FinalReviewCommand(authors))
	}
	return review, nil
}

// parseFinalReview gives each finding the ID of the task that it names.
func parseFinalReview(p *plan.Plan, rubric *grading.Rubric, data []byte) (grading.Review, error) {
	review, err := submission.Review(rubric, data, submission.ReviewFlags{})
	if err != nil {
		return review, err
	}
	if err := rubric.Valid(review); err != nil {
		return review, err
	}
	for i, finding := range review.Findings {
		task := p.Find(finding.Tag)
		if task == nil || task.IsParent() {
			return review, fmt.Errorf("%s[%d].%s is %q, which is no task of the plan that can be opened again",
				rubric.ListKey(), i, rubric.Tag, finding.Tag)
		}
		review.Findings[i].Tag = string(task.ID)
	}
	return review, nil
}

func recordFinalReview(ctx context.Context, tx *store.Transaction, review grading.Review) error {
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
	last := s.PlanState.Judged
	if last != nil && last.Actor == tx.Actor && s.PlanState.Passed() && recordedAlike(*last.Review, review) {
		s.Note("That review is on record already.")
		return nil
	}
	settings := s.Workflow.GateReview
	retries, overridden := s.Settings.Limits[string(settings.Counter)]
	if !overridden {
		retries = s.Workflow.Limits[settings.Counter]
	}
	outcome := s.PlanState.Judge(settings.Rubric, review, retries)
	e := flow.Event{Kind: flow.Reviewed, Review: &review, Code: s.PlanState.Gated.Code, Verdict: outcome}
	if err := tx.RecordPlan(e); err != nil {
		return err
	}
	if verdict.Facts(s).Owes(followup.FinalReview) {
		return verdict.Finish(ctx, tx, followup.FinalReview)
	}
	if err := verdict.WritePages(tx, followup.FinalReview); err != nil {
		return err
	}
	return verdict.CommitFinalReview(ctx, tx)
}

func recordedAlike(a, b grading.Review) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
