package work

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/workspace"
)

// ReviewRequest hands in a review of a task.
type ReviewRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Expert names the seat, at a stage that a panel reviews.
	Expert string
	Input  submission.Input
	// Summary is an expert's.
	Summary string
	// Set holds observations or the stated verdict, as NAME=VALUE.
	Set []string
	// Findings holds findings as GRADE|FILE:LINE|ISSUE|ADVICE.
	Findings []string
	// Fixed holds the reviewer's own fixes as FILE:LINE|DESCRIPTION.
	Fixed []string
	// Message is that of the task's commit, where the review ends the task.
	Message string
}

// Digest identifies what the request hands in.
func (r ReviewRequest) Digest() string {
	return r.Input.Digest(r.Set, r.Findings, r.Fixed, []string{r.Expert, r.Summary})
}

// Review records a review, and derives its verdict from the findings. It
// succeeds whatever the verdict, unless a person must now decide.
func Review(ctx context.Context, w *workspace.Workspace, request ReviewRequest) (*reply.Transition, error) {
	flags := submission.ReviewFlags{
		Summary: request.Summary, Set: request.Set, Findings: request.Findings, Fixed: request.Fixed,
	}
	if w.State.Track.ChangesNoCode() && w.State.Workflow.Stage(w.State.Track.First).Command == workflow.HandInReport {
		return report(ctx, w, ReportRequest{Stage: request.Stage, Input: request.Input}, flags, request.Digest())
	}
	review, err := readReview(ctx, w, request, flags)
	if err != nil {
		return nil, err
	}
	events, checks, err := reviewEvents(ctx, w, review)
	if err != nil {
		return nil, err
	}
	events[len(events)-1].Input = request.Digest()
	return recordReview(ctx, w, events, checks, review.Expert != "")
}

// recordReview records events that end in a review. A panel's experts report in parallel, so the journal may have grown
// meanwhile. That is allowed, and the engine refuses a review that is no longer due.
func recordReview(
	ctx context.Context, w *workspace.Workspace, events []flow.Event, checks []reply.Check, panel bool,
) (*reply.Transition, error) {
	transact := w.Transact
	if panel {
		transact = w.TransactShared
	}
	var before flow.Task
	w.Pin(ctx)
	err := transact(ctx, func(tx *store.Transaction) error {
		before = tx.Snapshot.Replayed[w.Task.ID]
		return w.RecordIn(ctx, tx, events...)
	})
	if err != nil {
		return nil, err
	}
	result := describe.AfterVerdict(w.Snapshot, w.Task.ID)
	result.Checks = checks
	if len(w.State.Rounds) > len(before.Rounds) {
		describe.AddVerdict(result, w.Snapshot, w.Task, w.State, w.State.Rounds[len(before.Rounds)])
	}
	if w.State.Raised && !before.Raised && w.Snapshot.Workflow.Tiers {
		if first := reply.Tier(policy.Assess(w.Task).Tier); first != result.Task.Tier {
			w.Snapshot.Note("Its implementer's tier goes up, from %s to %s.", first, result.Task.Tier)
		}
	}
	details := reply.ErrorDetails{Verdict: result.Verdict, Score: result.Score, Record: result.Record}
	return result, w.RequireNoPerson(details)
}

func readReview(
	ctx context.Context, w *workspace.Workspace, request ReviewRequest, flags submission.ReviewFlags,
) (grading.Review, error) {
	if err := w.RequireStage(request.Stage, workflow.HandInReview); err != nil {
		return grading.Review{}, err
	}
	expert := strings.ToLower(request.Expert)
	actor, err := w.Snapshot.Repo.Actor(ctx)
	if err != nil {
		return grading.Review{}, err
	}
	if err := w.State.Seat(expert, actor); err != nil {
		return grading.Review{}, err
	}
	review, err := submission.Review(w.State.Rubric(), request.Input.JSON, flags)
	if err == nil {
		err = w.State.Rubric().Valid(review)
	}
	if err != nil {
		return review, w.RefuseInput(err, request.Input, w.State.Shape(), w.State.Command(expert))
	}
	review.Expert = expert
	return review, nil
}

// reviewEvents binds the review to the working files. Where the reviewer has mended something, the checks run again.
func reviewEvents(
	ctx context.Context, w *workspace.Workspace, review grading.Review,
) ([]flow.Event, []reply.Check, error) {
	if err := w.RequireNoRisk(ctx); err != nil {
		return nil, nil, err
	}
	state, events, err := w.CatchUp(ctx)
	if err != nil {
		return nil, nil, err
	}
	var ran checkResults
	if w.Reworded() && state.Stage != w.State.Stage {
		return nil, nil, w.Stale(ctx)
	}
	if len(events) > 0 && events[0].Kind == flow.Stale {
		if !w.State.Mends(review) {
			return nil, nil, w.Stale(ctx)
		}
		events = nil
		review.Edited = w.EditedSinceGate(ctx)
		if err := requireOwnFiles(ctx, w, review); err != nil {
			return nil, nil, err
		}
		ran, err = checkMended(ctx, w, state, review.Expert)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(review.Fixed) > 0 && len(review.Edited) == 0 {
		w.Snapshot.Note("The review lists fixes, but no file in %s has changed. That is on record.", w.Tree.Root)
	}
	reviewed := flow.Event{
		Kind: flow.Reviewed, Review: &review, Code: w.CodeIdentity(), Checks: ran.results, Comparison: ran.comparison,
	}
	events = append(events, ran.waivers...)
	return append(events, reviewed), ran.checks, nil
}

// checkMended repeats the task's last checks with the reviewer's fixes, and refuses the review if the task
// would no longer pass their gate.
func checkMended(ctx context.Context, w *workspace.Workspace, state flow.Task, expert string) (checkResults, error) {
	stage := w.State.Workflow.Stage(w.State.Evidence.Stage)
	if stage == nil {
		return checkResults{}, nil
	}
	ran, err := runChecks(ctx, w, state, stage)
	if err != nil {
		return ran, err
	}
	refusal := ran.refusal(w, w.State)
	if refusal == nil {
		return ran, requireSameProof(w, ran.comparison, expert)
	}
	if refusal.Code == errcode.TestsLost {
		lost := w.State.Shortfall(w.State.At(), ran.comparison).Lost
		refusal.Message = "these old tests no longer pass: " + prose.SomeOf(lost.Shown()) + ". Take those fixes back"
	}
	refusal.Message = "the review is not recorded: with the reviewer's fixes, " + refusal.Message
	refusal.Fix = w.State.Command(expert)
	return ran, refusal
}
