package flow

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/workflow"
)

// GoesOn reports whether the actor's command should also do the automatic stage that the task has just reached. A task
// that began under FirstRules needs a separate command for every stage.
func (t Task) GoesOn(actor string) bool {
	return t.Rules >= ProofRules && t.Status == InProgress && t.At().Automatic() && t.RequireIndependent(actor) == nil
}

// LandsNext reports whether the command that the task waits for lands it, if all goes well.
func (t Task) LandsNext() bool {
	if t.Status != InProgress {
		return false
	}
	way := t.wayAhead()
	if way[0].Command == workflow.Land {
		return true
	}
	judged := func(s *workflow.Stage) bool { return !s.Automatic() }
	return t.Rules >= ProofRules && way[0].Command != workflow.Verify && !slices.ContainsFunc(way[1:], judged)
}

// TakesLog reports whether this `verify` is the worker's last chance to give the log's summary: no later stage asks for
// it.
func (t Task) TakesLog() bool {
	if !t.InFlight() || t.At().Command != workflow.Verify || t.At().EachStep {
		return false
	}
	later := t.wayAhead()[1:]
	asksAgain := func(s *workflow.Stage) bool { return s.Command == workflow.Verify || s.Result }
	return !later[0].Automatic() && !slices.ContainsFunc(later, asksAgain)
}

// HasPassed reports whether the workflow has a stage with that command, and the task is past every such stage.
func (t Task) HasPassed(command workflow.Command) bool {
	switch {
	case t.Status == Done:
		return !t.SignedOff() && t.Workflow.Uses(command)
	case t.Status != InProgress || !t.At().Automatic() || !t.Workflow.Uses(command):
		return false
	}
	return !slices.ContainsFunc(t.wayAhead(), func(s *workflow.Stage) bool { return s.Command == command })
}

// Repeats reports whether the actor is handing in again, by its digest, the report or review that took the task past
// its last judged stage.
func (t Task) Repeats(input, actor string) bool {
	beyond := t.Status == Done || t.Status == InProgress && t.At().Automatic()
	return beyond && t.HandedIn != nil && t.HandedIn.Input == input && t.HandedIn.Actor == actor
}

// wayAhead returns the task's current stage and those that follow if each passes, up to and including the landing.
func (t Task) wayAhead() []*workflow.Stage {
	way := []*workflow.Stage{t.At()}
	for stage := t.At(); stage.Command != workflow.Land; {
		stage = t.Workflow.Stage(t.Track.After(stage))
		if !t.skips(stage) {
			way = append(way, stage)
		}
	}
	return way
}

// skips reports whether the task skips the stage: it is waived or dropped, or takes the criteria of steps and the task
// has none.
func (t Task) skips(stage *workflow.Stage) bool {
	noSteps := stage.Criteria && len(t.Parts) == 0
	return stage.Command != workflow.Land &&
		(noSteps || t.Waived(workflow.Gate(stage.Name)) || slices.Contains(t.dropped, stage.Name))
}
