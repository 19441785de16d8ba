package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// escalation is a question for a person, and what each answer does.
type escalation struct {
	reason string
	// exhausted is true when a counter ran out.
	exhausted bool
	// resume and revise are the stages that those answers lead to. Empty stays.
	resume, revise StageName
	// counter is what revise costs.
	counter Counter
}

// unrouted returns the same question, for a task that begins again. No answer then takes it past its first stage.
func (e *escalation) unrouted() *escalation {
	if e == nil {
		return nil
	}
	return &escalation{reason: e.reason, exhausted: e.exhausted}
}

// Exhausted reports whether the task has run out of attempts, and no person has answered.
func (t Task) Exhausted() bool { return t.escalation != nil && t.escalation.exhausted }

// Question returns what a person has yet to answer, also after the task has stepped aside.
func (t Task) Question() string {
	if t.escalation == nil {
		return ""
	}
	return t.escalation.reason
}

// retries returns the limit of a counter.
func (t Task) retries(counter Counter) int {
	name, _, _ := strings.Cut(string(counter), ":")
	counter = Counter(name)
	if retries, overridden := t.Claim.Limits[counter]; overridden {
		return retries
	}
	return t.Workflow.Limits[counter]
}

// Attempt returns which attempt at its stage the task is on, and how many it has. That is 0 without a limit.
func (t Task) Attempt() (number, of int) {
	counter := t.counter(t.At().Fail.Counter)
	if counter == "" {
		return 1, 0
	}
	number = t.Counters[counter] + 1
	return number, max(number, t.retries(counter)+1)
}

// Rework returns how often the review that last sent the task back has done so, and how often it may.
func (t Task) Rework() (number, of int) {
	if len(t.Findings) == 0 || len(t.Rounds) == 0 {
		return 0, 0
	}
	counter := t.Rounds[len(t.Rounds)-1].Stage.Fail.Counter
	return t.Counters[counter], max(t.Counters[counter], t.retries(counter))
}

// MayRestart reports whether the task can start over once more without a person.
func (t Task) MayRestart() bool {
	return t.Track.Restarts == "" || t.Counters[t.Track.Restarts] < t.retries(t.Track.Restarts) || t.Last.Kind == Resolved
}

// enter moves the task to a stage, and on past those that are waived or
// dropped. A waived run of checks leaves no evidence, so nothing earlier passes for it.
func (t *Task) enter(name StageName) {
	t.Stage = name
	stage := t.At()
	noSteps := stage.Criteria && len(t.Parts) == 0
	if stage.Command == Land || !t.Waived(Gate(name)) && !slices.Contains(t.dropped, name) && !noSteps {
		return
	}
	if stage.Command == Verify || name == t.Track.First {
		t.Evidence = nil
	}
	t.leanOn(Gate(name))
	t.leave(stage)
}

// pass moves the task on from a stage whose gate it has met. No earlier waiver of it matters then, unless for another step.
func (t *Task) pass(stage *Stage) {
	if !stage.EachStep {
		t.leanedOn = slices.DeleteFunc(slices.Clone(t.leanedOn), func(w Waiver) bool { return w.Gate == Gate(stage.Name) })
	}
	t.leave(stage)
}

func (t *Task) leave(stage *Stage) {
	t.dropped = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.dropped, stage.Drops))))
	next := t.Track.after(stage)
	if first, again := t.nextPart(stage, next); again {
		next = first
	}
	t.enter(next)
}

// goBack returns the task to a stage at which its code is judged afresh.
func (t *Task) goBack(name StageName) {
	if name == judged {
		t.handBack()
		return
	}
	t.Evidence, t.Heard, t.Logged = nil, t.objections(), nil
	t.enter(name)
}

// objections returns those of a panel's reviews so far that do not pass. They stand when
// the round is interrupted, so that an edit or a reopening cannot unsay a finding.
func (t Task) objections() []Review {
	return slices.DeleteFunc(slices.Clone(t.Heard), func(r Review) bool { return !r.objects })
}

// startOver forgets how far the task had come. Its counters, rounds and implementers stay.
func (t *Task) startOver() {
	if t.Landed != nil {
		t.Included = nil
	}
	t.found = ""
	t.Evidence, t.Heard, t.Logged, t.Landed, t.LastChecked = nil, t.objections(), nil, nil, nil
	t.Red, t.TestsTouched, t.Steps, t.Reports, t.Findings = nil, nil, nil, nil, nil
	t.Unmet, t.PartsDone, t.Unconverged, t.leanedOn = nil, 0, nil, nil
	t.Waivers, t.Summary, t.dropped, t.recalled, t.passes = nil, "", nil, nil, nil
}

// spend counts one failure, and reports whether the limit still holds.
func (t *Task) spend(counter Counter) bool {
	if counter == "" {
		return true
	}
	counters := map[Counter]int{}
	maps.Copy(counters, t.Counters)
	counters[counter]++
	t.Counters = counters
	return counters[counter] <= t.retries(counter)
}

// fail follows the stage's route for a failure, and escalates past the counter's limit.
func (t *Task) fail(stage *Stage, results []Result) {
	counter := stage.Fail.Counter
	if len(results) > 0 {
		counter = cmp.Or(stage.Fail.Counters[results[len(results)-1].Name], counter)
	}
	counter, to := t.counter(counter), stage.Fail.target()
	t.Raised = t.Raised || stage.Fail.RaisesTier
	if !t.spend(counter) {
		reason := fmt.Sprintf("stage %s is out of attempts: %s has failed %d times", stage.Name, counter, t.Counters[counter])
		t.escalate(escalation{reason: reason, exhausted: true, resume: to, revise: to})
	} else if to != "" && !t.Waived(Gate(to)) {
		t.goBack(to)
	}
}

func (t *Task) escalate(e escalation) {
	t.Status, t.Reason, t.escalation = NeedsHuman, e.reason, &e
}

func (t *Task) settle() { t.Status, t.Reason, t.escalation = InProgress, "", nil }
