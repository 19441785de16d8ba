package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/grading"
)

// Flaw is something wrong with a definition.
type Flaw struct {
	Code    errcode.Code
	Message string
}

func (f Flaw) Error() string { return f.Message }

func flaw(code errcode.Code, format string, args ...any) Flaw {
	return Flaw{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Inspect returns every flaw of a definition: those that Parse refuses, and likely mistakes that would still run. It
// fails only for text that cannot be decoded.
func Inspect(source []byte) (*Workflow, []Flaw, error) {
	w, faults, err := read(source)
	if err != nil {
		return nil, nil, err
	}
	var flaws []Flaw
	for _, err := range faults {
		known, _ := errors.AsType[Flaw](err)
		flaws = append(flaws, Flaw{Code: cmp.Or(known.Code, errcode.Invalid), Message: err.Error()})
	}
	if v := (validator{w}); len(w.Stages) > 0 && !v.tooLarge() {
		flaws = slices.Concat(flaws, v.warnings(), v.routeWarnings())
	}
	return w, flaws, nil
}

// routeWarnings returns a flaw for each stage that is unreachable, or that can loop without limit.
func (w validator) routeWarnings() []Flaw {
	var reached []*Stage
	for _, track := range w.allTracks() {
		reached = append(reached, w.Reachable(track)...)
	}
	var flaws []Flaw
	for i := range w.Stages {
		stage := &w.Stages[i]
		if !slices.Contains(reached, stage) {
			flaws = append(flaws, flaw(errcode.UnreachableStage,
				"stage %q is unreachable: no pass, fail, stale or track leads to it", stage.Name))
		}
		if w.loopsFreely(stage) {
			flaws = append(flaws, flaw(errcode.UnboundedLoop, "stage %q sends work back in a loop with no bound: "+
				"give its fail a counter, and that a number under [limits]", stage.Name))
		}
	}
	return flaws
}

// loopsFreely reports whether two agents could hand a task to and fro for ever. Staying at a stage is no such loop,
// nor is a failed check that is handed to a stage where failing it again is counted.
func (w validator) loopsFreely(stage *Stage) bool {
	stays := stage.Fail.To == "" && stage.Fail.Reopens == ""
	if stays || stage.Fail.Counter != "" || stage.Rubric != nil && !sendsBack(stage.Rubric) {
		return false
	}
	to := w.Stage(stage.Fail.To)
	return stage.Rubric != nil || stage.Criteria || to == nil || to.Fail.Counter == ""
}

// sendsBack reports whether a verdict can follow the stage's route for a failure with no person asked.
func sendsBack(r *grading.Rubric) bool {
	fails := func(v grading.Verdict) bool { return v == grading.Reject || v == grading.Conditional }
	return slices.ContainsFunc(r.Grades, func(g grading.Grade) bool { return fails(g.LeadsTo) }) ||
		r.Scores != nil && slices.ContainsFunc(r.Scores.Ladder(), func(b grading.Band) bool { return fails(b.LeadsTo) })
}
