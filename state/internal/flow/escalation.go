package flow

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// escalation is a question for a person, and what each answer does.
type escalation struct {
	reason string
	// exhausted is true when the task ran out of attempts.
	exhausted bool
	// resume and revise are the stages to which those answers send the task. If empty, it stays where it is.
	resume, revise workflow.StageName
	// counter is charged one failure if the answer is revise.
	counter workflow.Counter
	// overrides lists the lost tests, when the question is whether to allow their override.
	overrides evidence.TestList
}

// withoutRoutes returns the same question for a task that begins again, so no answer takes it past its first stage.
func (e *escalation) withoutRoutes() *escalation {
	if e == nil {
		return nil
	}
	return &escalation{reason: e.reason, exhausted: e.exhausted}
}

// Unanswered reports whether the task waits for a person, or will as soon as it is started again.
func (t Task) Unanswered() bool { return t.escalation != nil }

// Exhausted reports whether the task has run out of attempts, and no person has answered.
func (t Task) Exhausted() bool { return t.escalation != nil && t.escalation.exhausted }

// Question returns the question that a person has yet to answer, even if the task was released or blocked since.
func (t Task) Question() string {
	if t.escalation == nil {
		return ""
	}
	return t.escalation.reason
}

// retries returns the limit of a counter.
func (t Task) retries(counter workflow.Counter) int {
	name, _, _ := strings.Cut(string(counter), ":")
	counter = workflow.Counter(name)
	if retries, overridden := t.Claim.Limits[counter]; overridden {
		return retries
	}
	return t.Workflow.Limits[counter]
}

// Attempt returns the number of the task's current attempt at its stage, and how many are allowed, or 0 for no limit.
func (t Task) Attempt() (number, of int) {
	counter := t.counter(t.At().Fail.Counter)
	if counter == "" {
		return 1, 0
	}
	number = t.Counters[counter] + 1
	return number, max(number, t.retries(counter)+1)
}

// AttemptsLeft returns a sentence that says how many attempts remain after a failure, or "" if there is no limit.
func (t Task) AttemptsLeft() string {
	if t.Status != InProgress {
		return ""
	}
	counter := cmp.Or(t.spent, t.counter(t.At().Fail.Counter))
	if counter == "" {
		return ""
	}
	if left := t.retries(counter) + 1 - t.Counters[counter]; left > 1 {
		return fmt.Sprintf("%d attempts are left.", left)
	}
	return "1 attempt is left; then a person decides."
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
	counter := t.Track.Restarts
	return counter == "" || t.Counters[counter] < t.retries(counter) || t.Last.Kind == Resolved
}
