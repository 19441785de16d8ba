package describe

import (
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// NoteUnrun quotes what a task's text asks for and no check will do, so that nobody takes it for checked.
func NoteUnrun(s *store.Snapshot, task *plan.Task) {
	for _, line := range task.NotRun {
		said := line.Explain(task.ID)
		s.Note("%s.", prose.Title(said))
	}
	if !takesRunLines(s.Replayed[task.ID]) {
		return
	}
	for _, run := range task.Runs() {
		if run.Kind == plan.RunProse && run.Text != "" {
			s.Note("Task %s has a Run that will not be run, %.120q: it is no command, so check it yourself.",
				task.ID, run.Text)
		}
	}
}

// takesRunLines reports whether the task's Run lines are checks. Under other workflows they are only text.
func takesRunLines(state flow.Task) bool {
	runs := func(stage workflow.Stage) bool { return slices.Contains(stage.Checks, evidence.CheckRun) }
	return slices.Contains(state.Track.Also, evidence.CheckRun) || slices.ContainsFunc(state.Workflow.Stages, runs)
}
