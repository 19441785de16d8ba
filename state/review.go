package state

import (
	"context"
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
)

// ReviewRequest hands in a review of a task.
type ReviewRequest struct {
	Task  TaskID
	Stage Stage
	// Expert names the seat, at a stage that a panel reviews.
	Expert string
	Input  Input
	// Summary is an expert's.
	Summary string
	// Set holds observations or the stated verdict, as NAME=VALUE.
	Set []string
	// Findings holds findings as GRADE|FILE:LINE|ISSUE|ADVICE, and Fixed the reviewer's own fixes as FILE:LINE|DESCRIPTION.
	Findings, Fixed []string
}

// Finding is one thing that a reviewer saw.
type Finding struct {
	// Grade is its category or priority.
	Grade  string `json:"grade"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Issue  string `json:"issue"`
	Advice string `json:"advice,omitempty"`
	// Tag is its dimension, or in a final review the task at fault.
	Tag string `json:"tag,omitempty"`
}

// Verdict is the outcome of a review or of the final gate, in the workflow's own word.
type Verdict string

// Review records a review, and derives its verdict from the findings. It
// succeeds whatever the verdict, unless a person must now decide.
func (r *Repo) Review(ctx context.Context, request ReviewRequest) (*Transition, error) {
	return r.inWorkspace(ctx, request.Task, request.Input, func(w *workspace) (*Transition, error) {
		flags := handin.ReviewFlags{Summary: request.Summary, Set: request.Set, Findings: request.Findings, Fixed: request.Fixed}
		if w.progress.Track.Judges && w.progress.Workflow.Stage(w.progress.Track.First).Command == flow.HandInReport {
			return w.report(ctx, ReportRequest{Stage: request.Stage, Input: request.Input}, flags)
		}
		review, err := w.readReview(request, flags)
		if err != nil {
			return nil, err
		}
		events, checks, err := w.reviewEvents(ctx, review)
		if err != nil {
			return nil, err
		}
		return w.recordReview(ctx, events, checks, review.Expert != "")
	})
}

// recordReview records events that end in a review. A panel reports in parallel, so
// its journal may have grown meanwhile; the engine refuses what no longer fits.
func (w *workspace) recordReview(ctx context.Context, events []flow.Event, checks []Check, panel bool) (*Transition, error) {
	var before flow.Task
	w.pin()
	err := w.transactAt(ctx, panel, func(tx *transaction) error {
		before = tx.replayed[w.task.ID]
		return w.recordIn(tx, events...)
	})
	if err != nil {
		return nil, err
	}
	result := w.afterVerdict(w.task.ID)
	if result.Checks = checks; len(w.progress.Rounds) > len(before.Rounds) {
		round := w.progress.Rounds[len(before.Rounds)]
		result.Verdict, result.Record = Verdict(round.Word()), w.roundPath(w.task, w.progress, round)
		if score, scored := round.Score(); scored {
			result.Score = new(twoPlaces(score))
		}
	}
	if w.progress.Raised && !before.Raised && w.workflow.Tiers && result.Task.Tier != Tier(assess(w.task).Tier) {
		w.note("Its implementer's tier goes up, from %s to %s.", assess(w.task).Tier, result.Task.Tier)
	}
	return result, w.requireNoPerson(ErrorDetails{Verdict: result.Verdict, Score: result.Score, Record: result.Record})
}

func (w *workspace) readReview(request ReviewRequest, flags handin.ReviewFlags) (flow.Review, error) {
	if err := w.requireStage(request.Stage, flow.HandInReview); err != nil {
		return flow.Review{}, err
	}
	expert := strings.ToLower(request.Expert)
	actor, err := w.repo.actor()
	if err != nil {
		return flow.Review{}, err
	}
	if err := w.progress.Seat(expert, actor); err != nil {
		return flow.Review{}, err
	}
	review, err := handin.Review(w.progress.Rubric(), request.Input.JSON, flags)
	if err == nil {
		err = w.progress.Rubric().Valid(review)
	}
	if err != nil {
		return review, w.misshapen(err, request.Input, w.progress.Shape(), w.progress.Command(expert))
	}
	review.Expert = expert
	return review, nil
}

// reviewEvents binds the review to the working files. Where the reviewer has mended something, the checks run again.
func (w *workspace) reviewEvents(ctx context.Context, review flow.Review) ([]flow.Event, []Check, error) {
	if err := w.requireNoRisk(); err != nil {
		return nil, nil, err
	}
	state, events, err := w.catchUp()
	if err != nil {
		return nil, nil, err
	}
	var g gateRun
	if len(events) > 0 && events[0].Kind == flow.Stale {
		if events = nil; !w.progress.Mends(review) {
			return nil, nil, w.stale()
		}
		review.Edited = w.editedSinceGate()
		if stage := w.progress.Workflow.Stage(w.progress.Evidence.Stage); stage != nil {
			if g, err = w.runGate(ctx, state, stage); err != nil {
				return nil, nil, err
			}
		}
		if failed(g.checks) {
			refusal := w.checkFailed(w.progress, g.checks, w.tree)
			refusal.Message = "the review is not recorded: with the reviewer's fixes, " + refusal.Message
			refusal.Fix = w.progress.Command(review.Expert)
			return nil, nil, refusal
		}
	}
	if len(review.Fixed) > 0 && len(review.Edited) == 0 {
		w.note("The review lists fixes, but no file in %s has changed. That is on record.", w.tree.Root)
	}
	return append(events, flow.Event{Kind: flow.Reviewed, Review: &review, Code: w.code(), Checks: g.results}), g.checks, nil
}
