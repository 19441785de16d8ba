package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

// ChecksUnder returns a function that resolves a check's name to its commands, from notch.toml or from the task's text.
func ChecksUnder(
	s *store.Snapshot, task *plan.Task, settings config.Settings,
) func(evidence.CheckName) []evidence.Check {
	return func(name evidence.CheckName) (checks []evidence.Check) {
		commands := []string{runner.Configured(settings, name)}
		switch name {
		case evidence.CheckTask:
			commands = task.Verify
		case evidence.CheckArtifact:
			commands = task.Produces()
		case evidence.CheckInputs:
			commands = []string{strings.Join(UpstreamArtifacts(s, task), ", ")}
		case evidence.OwnChecks:
			checks = runner.ConfiguredChecks(settings, name)
		case evidence.CheckRun:
			checks = runner.ClosingChecks(task)
		default:
		}
		for _, command := range commands {
			if command != "" {
				checks = append(checks, evidence.Check{Name: name, Command: command})
			}
		}
		return checks
	}
}

// PlanFolder returns the plan's folder in a tree, from which artifacts are named.
func PlanFolder(s *store.Snapshot, tree git.Checkout) fs.FS {
	if repo.OutsideHome(s.File) {
		return s.Repo.Confined(path.Dir(s.File))
	}
	return repo.ConfinedFS{Root: tree.Root, Folder: path.Dir(s.File)}
}

// UpstreamArtifacts returns the files that notch saw the tasks before this one produce, and the list of its steps.
func UpstreamArtifacts(s *store.Snapshot, task *plan.Task) []string {
	var names []string
	for _, before := range s.Plan.Upstream(task) {
		if len(before.Produces()) == 0 {
			continue
		}
		state, _ := s.TaskState(before.ID) // a damaged journal is reported when its task is named
		if state.Status != flow.Done || state.Evidence == nil {
			continue
		}
		for _, result := range state.Evidence.Checks {
			if result.Name == evidence.CheckArtifact {
				names = append(names, result.Command)
			}
		}
	}
	if list := s.Track(task).StepsFrom; list != "" && !s.Lacks(list) {
		names = append(names, list)
	}
	slices.Sort(names)
	own := func(name string) bool { return slices.Contains(task.Produces(), name) }
	return slices.DeleteFunc(slices.Compact(names), own)
}

// PlannedSteps returns the steps inside a task on that track.
// A list that cannot be read is left to the inputs check.
func PlannedSteps(s *store.Snapshot, tree git.Checkout, track workflow.Track) []deliverable.Step {
	if track.StepsFrom == "" {
		return nil
	}
	steps, _ := deliverable.Steps(PlanFolder(s, tree), track.StepsFrom)
	return steps
}

// PartsOf returns the steps inside a task as its journal keeps them.
func PartsOf(steps []deliverable.Step) []flow.Part {
	var parts []flow.Part
	for _, step := range steps {
		parts = append(parts, flow.Part{ID: step.ID, Criteria: len(step.Criteria), Planned: step.Criteria})
	}
	return parts
}

// InputsResult returns the index of the inputs check among the results, or -1.
func InputsResult(results []evidence.Result) int {
	return slices.IndexFunc(results, func(r evidence.Result) bool { return r.Name == evidence.CheckInputs })
}
