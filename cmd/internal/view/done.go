package view

import (
	"strings"

	"github.com/notch/notch/state"
)

// Done shows a task that is done.
func Done(t *Text, r *state.Transition) {
	t.task(r.Task)
	for _, other := range r.With {
		t.task(other)
	}
	t.testLists(r.Task, 3)
	t.waivers(r.Task)
	t.diff(r.Changes)
	if r.Task.Log != "" {
		t.Line("Log: %s", r.Task.Log)
	}
	if recap := r.Recap; recap != nil {
		verdicts := make([]string, len(recap.Reviews))
		for i, round := range recap.Reviews {
			verdicts[i] = string(round.Stage) + " " + string(round.Verdict)
		}
		t.Line("Reviews: %s. Done: %d of %d.", strings.Join(verdicts, ", "), recap.Done, recap.Total)
	}
	t.wave(r.Wave)
}
