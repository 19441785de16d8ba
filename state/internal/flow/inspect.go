package flow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
)

// Flaw is something wrong with a definition.
type Flaw struct {
	Code    fault.Code
	Message string
}

func (f Flaw) Error() string { return f.Message }

// The kinds of flaw.
const (
	UnknownKey  fault.Code = "unknown_key"
	Unreachable fault.Code = "unreachable_stage"
	Unbounded   fault.Code = "unbounded_loop"
	NoGate      fault.Code = "no_gate"
	Invalid     fault.Code = "invalid"
)

// Inspect returns every flaw of a definition: what Parse refuses, and what would
// run but cannot be meant. It fails only for text that is not a definition at all.
func Inspect(source []byte) (*Workflow, []Flaw, error) {
	w, unknown, err := decode(source)
	if err != nil {
		return nil, nil, err
	}
	var flaws []Flaw
	for _, err := range append(unknown, w.faults()...) {
		flaw := Flaw{Code: Invalid}
		errors.As(err, &flaw)
		flaws = append(flaws, Flaw{Code: flaw.Code, Message: err.Error()})
	}
	if len(w.Stages) == 0 || w.tooLarge() {
		return w, flaws, nil
	}
	flaws = append(flaws, w.slips()...)
	var reached []*Stage
	for _, track := range w.allTracks() {
		reached = append(reached, w.reachable(track)...)
	}
	for i := range w.Stages {
		stage := &w.Stages[i]
		if !slices.Contains(reached, stage) {
			flaws = append(flaws, Flaw{Code: Unreachable, Message: fmt.Sprintf("stage %q is unreachable: no pass, fail, stale or track leads to it", stage.Name)})
		}
		if w.loopsFreely(stage) {
			flaws = append(flaws, Flaw{Code: Unbounded, Message: fmt.Sprintf(
				"stage %q sends work back in a loop with no bound: give its fail a counter, and that a number under [limits]", stage.Name)})
		}
	}
	return w, flaws, nil
}

// loopsFreely reports whether two agents could hand a task to and fro for ever. Staying at a stage is no such loop,
// nor is a failed check that is handed to a stage where failing it again is counted.
func (w *Workflow) loopsFreely(stage *Stage) bool {
	if stage.Fail.target() == "" || stage.Fail.Counter != "" || stage.Rubric != nil && !stage.Rubric.sendsBack() {
		return false
	}
	to := w.Stage(stage.Fail.To)
	return stage.Rubric != nil || stage.Criteria || to == nil || to.Fail.Counter == ""
}

// sendsBack reports whether a verdict can follow the stage's route for a failure with no person asked.
func (r *Rubric) sendsBack() bool {
	fails := func(v Verdict) bool { return v == Reject || v == Conditional }
	return slices.ContainsFunc(r.Grades, func(g Grade) bool { return fails(g.LeadsTo) }) ||
		r.Scores != nil && slices.ContainsFunc(r.Scores.Ladder(), func(b Band) bool { return fails(b.LeadsTo) })
}
