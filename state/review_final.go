package state

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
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
func (l *ledger) finalReview(ctx context.Context, request GateRequest) (*GateResult, error) {
	review, err := l.readFinalReview(request.Review)
	if err != nil {
		return nil, err
	}
	head, err := l.repo.homeHead()
	if err == nil && !l.usesWorktrees() {
		err = l.requireCleanHome(head)
	}
	if err == nil && (!l.course.Checked() || l.requireGated(l.course.Gated, head) != nil) {
		l, err = l.gate(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	steps := gateStepsOf(l.course.Gated.Final.Steps)
	if l, err = l.transact(ctx, func(tx *transaction) error { return tx.reviewedFinally(review) }); err != nil {
		return nil, err
	}
	return l.finalReviewResult(steps)
}

// finishFinalReview completes a review that was killed after its event and before its commit, and reports whether there was one.
func (l *ledger) finishFinalReview(ctx context.Context) (_ *GateResult, found bool, err error) {
	events, err := l.journals.Events("_plan")
	if n := len(events); n > 0 && events[n-1].Kind == flow.Voided && events[n-1].Task == "" {
		events = events[:n-1]
	}
	if err != nil || len(events) == 0 || events[len(events)-1].Kind != flow.Reviewed {
		return nil, false, err
	}
	found = l.owesFinalHandBack()
	l, err = l.transact(ctx, func(tx *transaction) error {
		changed, err := tx.changedState()
		if err != nil || !slices.Contains(changed, tx.PlanJournal()) {
			return err
		}
		found = true
		if tx.course.Gated != nil {
			if err := tx.writeFinalRound(); err != nil {
				return err
			}
		}
		return tx.commitAs("final review %s: %s", tx.Name, tx.lastFinalRound().Word())
	})
	if err != nil || !found {
		return nil, false, err
	}
	l.note("An interrupted final review was finished, and stands for this one.")
	result, err := l.finalReviewResult([]GateStep{})
	return result, true, err
}

func (l *ledger) finalReviewResult(steps []GateStep) (result *GateResult, err error) {
	round := l.lastFinalRound()
	result = &GateResult{Steps: steps}
	switch {
	case l.course.Stuck():
		return nil, detailed(l.stuck(), ErrorDetails{Verdict: Verdict(round.Word()), Record: l.finalRoundPath(round)})
	case round.Verdict.Passes():
		result, err = l.gateResult()
	default:
		result.Next, result.Findings = l.next().Next[:1], findingsOf(round.Open())
	}
	if err == nil {
		result.Verdict, result.Record = Verdict(round.Word()), l.finalRoundPath(round)
	}
	return result, err
}

func (l *ledger) readFinalReview(input Input) (flow.Review, error) {
	rubric := l.workflow.GateReview.Rubric
	actor, err := l.repo.actor()
	if err != nil {
		return flow.Review{}, err
	}
	authors, err := l.authors(l.plan.Tasks)
	switch {
	case err != nil:
		return flow.Review{}, err
	case l.course.Stuck():
		return flow.Review{}, l.stuck()
	case flow.Among(authors, actor):
		return flow.Review{}, fault.New(fault.Refused, "self_review", "%s implemented a part of the plan, and cannot review it. Hand its brief to a fresh agent", actor).
			WithFix("notch brief --gate")
	}
	review, err := handin.Review(rubric, input.JSON, handin.ReviewFlags{})
	if err == nil {
		err = rubric.Valid(review)
	}
	for i, finding := range review.Findings {
		if task := l.plan.Find(finding.Tag); task != nil && !task.IsParent() {
			review.Findings[i].Tag = string(task.ID)
		} else if err == nil {
			err = fmt.Errorf("%s[%d].%s is %q, which is no task of the plan that can be opened again",
				rubric.ListKey(), i, rubric.Tag, finding.Tag)
		}
	}
	if err != nil {
		return review, badShape(err, input, rubric.Shape(), finalReviewCommand(authors))
	}
	return review, nil
}

func finalReviewCommand(authors []string) string {
	return shell.Join("notch", "gate", "--as", flow.Outsider(authors), "--from", "-")
}

func (tx *transaction) reviewedFinally(review flow.Review) error {
	if err := tx.requireAllTicked(); err != nil {
		return err
	}
	if err := tx.requireGated(tx.course.Gated, tx.head); err != nil {
		return err
	}
	if tx.course.Gated == nil {
		return fault.New(fault.Busy, "moved", "the plan was moved by another command meanwhile").WithFix("notch next")
	}
	if last := tx.course.Judged; last != nil && last.Actor == tx.actor && tx.course.Passed() && recordedAlike(*last.Review, review) {
		tx.note("That review is on record already.")
		return nil
	}
	settings := tx.workflow.GateReview
	retries, overridden := tx.settings.Limits[string(settings.Counter)]
	if !overridden {
		retries = tx.workflow.Limits[settings.Counter]
	}
	verdict := tx.course.Judge(settings.Rubric, review, retries)
	if err := tx.recordPlan(flow.Event{Kind: flow.Reviewed, Review: &review, Code: tx.course.Gated.Code, Verdict: verdict}); err != nil {
		return err
	}
	if tx.owesFinalHandBack() {
		return tx.handBackFinal()
	}
	if err := tx.writeFinalRound(); err != nil {
		return err
	}
	return tx.commitAs("final review %s: %s", tx.Name, tx.lastFinalRound().Word())
}

func recordedAlike(a, b flow.Review) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func (l *ledger) lastFinalRound() flow.Round {
	return l.course.FinalRound(l.workflow.GateReview.Rubric, len(l.course.Reviews))
}

func (l *ledger) finalRoundPath(round flow.Round) string {
	return path.Join(l.ReviewDir(), record.FinalRoundName(round))
}

func (tx *transaction) writeFinalRound() error {
	round := tx.lastFinalRound()
	tx.create(tx.finalRoundPath(round), record.FinalRound(tx.Name, round))
	return tx.rewrite(tx.gatePath(), record.Gate(tx.Name, tx.course))
}

// owesFinalHandBack reports whether the final review has yet to open the tasks that it names. The gate is voided last.
func (l *ledger) owesFinalHandBack() bool {
	judged := l.course.Judged
	return judged != nil && !judged.Verdict.Passes() && judged.Verdict != flow.Escalate && l.workflow.GateReview != nil
}

func (tx *transaction) handBackFinal() error {
	if err := tx.writeFinalRound(); err != nil {
		return err
	}
	round := tx.lastFinalRound()
	var opened []plan.ID
	for _, task := range slices.Clone(tx.plan.Tasks) {
		own := slices.DeleteFunc(round.Open(), func(f flow.Finding) bool { return f.Tag != string(task.ID) })
		if len(own) == 0 {
			continue
		}
		if _, err := tx.sendBack(task.ID, flow.Event{Reason: "the final review ended in " + round.Word(), Findings: own}); err != nil {
			return err
		}
		opened = append(opened, task.ID)
	}
	tx.note("Opened again: %s. The gate and its review follow once they have landed.", someOf(opened))
	if err := tx.recordPlan(flow.Event{Kind: flow.Voided}); err != nil {
		return err
	}
	return tx.commitAs("final review %s: %s", tx.Name, round.Word())
}

// stuck is the refusal of a plan whose final review waits for a person.
func (l *ledger) stuck() *fault.Error {
	return fault.New(fault.NeedsHuman, "needs_human", "the final review has failed as often as it may, and a person must decide. See %s. "+
		"Reopen the tasks at fault, or let the plan pass as it is: %s", path.Join(l.ReviewDir(), record.FinalRoundName(flow.Round{Number: len(l.course.Reviews)})),
		l.address("notch gate --accept --reason REASON")).WithFix("notch reopen TASK --reason REASON")
}

// planChange returns the commit from which the plan's first task was started, and the files changed from there to the gate's run.
func (l *ledger) planChange() (flow.Hash, []string, error) {
	base, err := l.firstBase(func(*plan.Task) bool { return true })
	if err != nil || base == "" {
		return "", []string{}, err
	}
	// A clone may lack the commit, after a squash.
	work, lost := l.workBetween(base, l.course.Gated.Code.Head)
	if lost != nil {
		l.note("The plan's change cannot be listed, since git no longer has its first commit.")
		base = ""
	}
	return base, paths(work), nil
}

func (l *ledger) planSummary() (summary *PlanSummary, err error) {
	summary = &PlanSummary{Reviews: len(l.course.Reviews)}
	if _, summary.Files, err = l.planChange(); err != nil {
		return nil, err
	}
	var counts TaskCounts
	for _, task := range l.plan.Tasks {
		counts.add(l.describe(task))
		summary.Reviews += len(l.replayed[task.ID].Rounds)
	}
	summary.Tasks, summary.Waived, summary.Unproven = counts.Done, counts.Waived, counts.Unproven
	return summary, nil
}
