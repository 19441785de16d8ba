package flow

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Approval is a person's consent to the plan and its documents, as they then were.
type Approval struct {
	Workflow string `json:"workflow"`
	// Documents maps each file, by its path from the plan's folder, to the SHA-256 of its text.
	Documents map[string]string `json:"documents"`
	// Added holds the tasks that `add` has written since. The approval does not cover them, and they do not void it.
	Added []string `json:"added,omitempty"`
}

// Plan is the state that results from replaying a plan's own journal.
type Plan struct {
	// Seq is the length of the journal.
	Seq int
	// Workflow is that of the last approval, even one that was withdrawn.
	Workflow string
	Approval *Approval
	// Aborted is the event that stopped the plan, until it is resumed.
	Aborted *Event
	// Gated is the last run of the final gate, unless work has begun since. Accepted is a person's acceptance of a
	// PARTIAL run.
	Gated, Accepted *Event
	// GateFailed is true when its last run failed, whatever has begun since.
	GateFailed bool
	// Reviews holds every final review. Judged is the current one, and Overruled is a person's decision to pass despite
	// it.
	Reviews           []Event
	Judged, Overruled *Event
	// Used holds, by task ID, the agent calls that no task's journal records. Calls for the whole plan are under "".
	Used map[string][]usage.Usage

	// Excused holds the last waiver of each check for the whole plan.
	Excused map[workflow.Gate]Waiver

	adopted    map[string]Adoption
	superseded map[string]bool // by the ID of the landing's log
}

// Adopted reports whether a tick was accepted as unproven for the text with that digest, and its journal has not grown.
func (p *Plan) Adopted(t Task, digest string) bool {
	tick, found := p.adopted[t.ID]
	return found && tick.Seq == t.Last.Seq && (tick.Digest == "" || tick.Digest == digest)
}

// Superseded reports whether the task that made this landing has since been opened again under another ID.
func (p *Plan) Superseded(landed Task) bool { return p.superseded[landed.Log().ID] }

// Checked reports whether the final gate's steps have passed, or a person has accepted a PARTIAL run.
func (p *Plan) Checked() bool {
	return p.Gated != nil && (p.Gated.Final.Verdict == evidence.Pass || p.Accepted != nil)
}

// Passed reports whether the final gate has passed, including its review if it has one.
func (p *Plan) Passed() bool {
	reviewed := p.Judged != nil && (p.Judged.Verdict.Passes() || p.Overruled != nil)
	return p.Checked() && (reviewed || !p.Gated.Final.Reviewed)
}

// Stuck reports whether the final review waits for a person.
func (p *Plan) Stuck() bool {
	return p.Judged != nil && p.Judged.Verdict == grading.Escalate && p.Overruled == nil
}

// Decide applies the event, and returns it as the journal must hold it.
func (p *Plan) Decide(e Event, actor string, now time.Time) (Event, error) {
	e.Version = CurrentRules
	e.sign(p.Seq+1, actor, now)
	return e, p.Replay(e)
}

// Replay applies a recorded event, or refuses it. Clones merge this journal line by line, so rules versions may come in
// any order, and a rule that differs by version must use the event's own.
func (p *Plan) Replay(e Event) error {
	switch e.Kind {
	case Adopted:
		if p.adopted == nil {
			p.adopted = map[string]Adoption{}
		}
		for _, tick := range e.Ticks {
			p.adopted[tick.Task] = tick
		}
	case Superseded:
		if e.Log == nil || e.Log.ID == "" {
			return errIncomplete
		}
		if p.superseded == nil {
			p.superseded = map[string]bool{}
		}
		p.superseded[e.Log.ID] = true
	case Approved:
		if e.Approval == nil {
			return errIncomplete
		}
		p.Approval, p.Workflow = e.Approval, e.Approval.Workflow
	case Added:
		if e.Task == "" {
			return errIncomplete
		}
		p.await(e.Task)
	case Withdrawn:
		p.Approval, p.Aborted = nil, nil
		p.void()
	case Aborted:
		p.Aborted = &e
	case Resumed:
		p.Aborted = nil
	case Gated:
		if e.Final == nil || e.Code == nil || evidence.Conclude(e.Final.Steps).Verdict != e.Final.Verdict {
			return errors.New("the gate's verdict does not follow from its steps")
		}
		if p.Gated != nil && p.Gated.Code.Tree != e.Code.Tree && !p.Stuck() {
			p.void()
		}
		p.Gated, p.Accepted = &e, nil
		p.GateFailed = e.Final.Verdict == evidence.Fail
	case Reviewed:
		if e.Review == nil || e.Code == nil || !e.Verdict.Known() || !p.Checked() || p.Stuck() {
			return errors.New("no final review is due")
		}
		p.Reviews = append(p.Reviews, e)
		p.Judged, p.Overruled = &e, nil
	case Waived:
		if err := p.accept(e); err != nil {
			return err
		}
	case WaivedAll:
		if e.Gate == "" || e.Reason == "" {
			return errIncomplete
		}
		if p.Excused == nil {
			p.Excused = map[workflow.Gate]Waiver{}
		}
		p.Excused[e.Gate] = Waiver{Gate: e.Gate, Reason: e.Reason, Actor: e.Actor}
	case Spent:
		if err := p.spend(e); err != nil {
			return err
		}
	case Voided:
		p.void()
	default:
		return fmt.Errorf("this notch knows no event of type %q for a plan", e.Kind)
	}
	p.Seq = max(p.Seq, e.Seq)
	return nil
}

// await makes the task wait for the next approval. There may be no current one, if another clone has withdrawn it.
func (p *Plan) await(task string) {
	if p.Approval == nil {
		return
	}
	approval := *p.Approval
	approval.Added = append(slices.Clip(approval.Added), task)
	p.Approval = &approval
}

// Awaits reports whether the task was added after the current approval.
func (p *Plan) Awaits(task string) bool {
	return p.Approval != nil && slices.Contains(p.Approval.Added, task)
}

func (p *Plan) void() { p.Gated, p.Accepted, p.Judged, p.Overruled = nil, nil, nil, nil }

func (p *Plan) accept(e Event) error {
	switch {
	case p.Gated != nil && p.Gated.Final.Verdict == evidence.Partial && p.Accepted == nil:
		p.Accepted = &e
	case p.Stuck():
		p.Overruled = &e
	case p.Accepted != nil:
		p.Accepted = &e
	default:
		return fault.Refused(errcode.NotPartial,
			"only a PARTIAL gate, or a final review that waits for a person, can be accepted").WithFix("notch gate")
	}
	return nil
}

// Judge returns the verdict of a valid final review. A failure escalates once retries earlier reviews have failed.
func (p *Plan) Judge(rubric *grading.Rubric, review grading.Review, retries int) grading.Verdict {
	verdict := rubric.VerdictOf(review)
	failures := 0
	for _, earlier := range p.Reviews {
		if !earlier.Verdict.Passes() {
			failures++
		}
	}
	if !verdict.Passes() && failures >= retries {
		return grading.Escalate
	}
	return verdict
}

// FinalRound returns the nth final review, from 1, as a round.
func (p *Plan) FinalRound(rubric *grading.Rubric, n int) Round {
	e := p.Reviews[n-1]
	review := *e.Review
	review.Actor = e.Actor
	return Round{
		Number: n, Rubric: rubric, Time: e.Time, Tree: e.Code.Tree,
		Verdict: rubric.VerdictOf(review), Reviews: []grading.Review{review},
	}
}
