package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Outsider returns a name for a reviewer that none of the implementers has.
func Outsider(implementers []string) string { return freeName("reviewer", implementers) }

func freeName(wanted string, taken []string) string {
	name := wanted
	for n := 2; sets.ContainsFold(taken, name); n++ {
		name = wanted + "-" + strconv.Itoa(n)
	}
	return name
}

// Actor returns a name under which the task's stage can be handed in, or "" where any will do.
func (t Task) Actor(expert string) string {
	switch stage := t.At(); {
	case expert != "":
		return freeName("expert-"+expert, slices.Concat(t.Implementers, t.otherExperts(expert)))
	case stage.Rubric != nil, stage.Command == workflow.Commit:
		return Outsider(t.Implementers)
	case stage.Independent && !strings.Contains(stage.Role, "{"):
		return freeName(stage.AgentRole(), t.builders)
	case stage.Independent:
		return freeName(string(stage.Name), t.builders)
	}
	return ""
}

// Seat refuses a review from this actor, or under this expert's name, if the task's stage does not accept one.
func (t Task) Seat(expert, actor string) error {
	if t.RequireActive() != nil || t.At().Rubric == nil {
		return t.Require(workflow.HandInReview)
	}
	if err := t.RequireExpert(expert); err != nil {
		return err
	}
	if sets.ContainsFold(t.Implementers, actor) {
		what := "task " + t.ID
		if sets.ContainsFold(t.Claim.Authors, actor) {
			what = "work that " + what + " judges"
		}
		return fault.Refused(errcode.SelfReview,
			"%s implemented %s, and cannot review it. Hand its brief to a fresh agent", actor, what).
			WithFix("notch brief %s", t.ID)
	}
	if t.Rules >= ProofRules && sets.ContainsFold(t.otherExperts(expert), actor) {
		return fault.Refused(errcode.SelfReview,
			"%s has reported as another expert, and cannot be %s too. Hand this brief to a fresh agent", actor, expert).
			WithFix("notch brief %s --expert %s", t.ID, expert)
	}
	return nil
}

// otherExperts returns the actors whose reviews, as other experts, count in this round.
func (t Task) otherExperts(expert string) []string {
	owed := t.ExpertsOwed()
	var actors []string
	for _, review := range t.standingReviews() {
		if review.Expert != expert && !slices.Contains(owed, review.Expert) {
			actors = append(actors, review.Actor)
		}
	}
	return actors
}

// standingReviews returns the reviews that count in this round: the new ones, and the last of each expert who was not
// asked again.
func (t Task) standingReviews() []grading.Review {
	experts := t.At().Rubric.Experts
	if len(experts) == 0 {
		return t.Heard
	}
	pool := t.Heard
	for _, round := range slices.Backward(t.Rounds) {
		pool = slices.Concat(pool, round.Reviews)
	}
	var standing []grading.Review
	for _, expert := range experts {
		if i := slices.IndexFunc(pool, func(r grading.Review) bool { return r.Expert == expert.Name }); i >= 0 {
			standing = append(standing, pool[i])
		}
	}
	return standing
}

// RequireIndependent refuses an implementer at an independent stage. If the stage allows edits, somebody who has worked
// only at independent stages may do it again.
func (t Task) RequireIndependent(actor string) error {
	stage, barred := t.At(), t.builders
	if stage.Sealed() {
		barred = t.Implementers
	}
	if !stage.Independent || !sets.ContainsFold(barred, actor) {
		return nil
	}
	return fault.Refused(errcode.SelfReview,
		"%s implemented task %s, and stage %s is for somebody else. Hand its brief to a fresh agent",
		actor, t.ID, stage.Name).WithFix("notch brief %s", t.ID)
}
