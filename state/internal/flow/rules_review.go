package flow

import (
	"fmt"
	"slices"

	"github.com/notch/notch/state/internal/flow/grading"
)

func (d *draft) review(e Event) error {
	if e.Review == nil || e.Code == nil {
		return errIncomplete
	}
	review := *e.Review
	review.Actor = e.Actor
	if err := d.task().Seat(review.Expert, e.Actor); err != nil {
		return err
	}
	rubric := d.task().Rubric()
	if err := rubric.Valid(review); err != nil {
		return err
	}
	d.keepSummary(e)
	d.HandedIn = &e
	switch edited := !d.task().Covers(e.Code.Tree); {
	case !d.at().Sealed():
		d.Evidence = &Evidence{Code: *e.Code}
		d.LastChecked = e.Code
	case edited && !d.task().Mends(review):
		return d.task().StaleEvidence()
	case !d.Evidence.hasChecks():
		d.Evidence = &Evidence{Code: *e.Code}
	case edited:
		if err := d.renewEvidence(e); err != nil {
			return err
		}
	}
	review.Objects = !rubric.VerdictOf(review).Passes()
	d.Heard = append(slices.Clip(d.Heard), review)
	if len(d.task().ExpertsOwed()) == 0 {
		d.concludeRound(e)
	}
	return nil
}

// concludeRound turns the reviews that were heard into a round, and follows its verdict.
func (d *draft) concludeRound(e Event) {
	stage := d.at()
	round := Round{
		Number: d.earlierRounds + len(d.Rounds) + 1,
		Stage:  stage, Rubric: d.task().Rubric(), Time: e.Time, Tree: e.Code.Tree,
		Reviews: d.task().standingReviews(), TestsTouched: d.TestsTouched, Steps: d.Steps,
	}
	round.Verdict = round.Rubric.VerdictOf(round.Reviews...)
	d.Rounds = append(slices.Clip(d.Rounds), round)
	d.Findings = round.Open()
	d.Heard = nil
	d.recalled = nil
	for _, review := range round.Reviews {
		if review.Expert != "" && review.Objects {
			d.recalled = append(d.recalled, review.Expert)
		}
	}
	switch round.Verdict {
	case grading.Accept, grading.Warn:
		d.pass(stage)
	case grading.Conditional, grading.Reject:
		d.fail(stage, nil)
	case grading.Escalate:
		reason := fmt.Sprintf("round %d of its review ended in %s", round.Number, round.Word())
		d.escalate(escalation{reason: reason, revise: failTarget(stage.Fail), counter: stage.Fail.Counter})
	}
}
