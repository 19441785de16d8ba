package state

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// folder returns the plan's folder in a tree, from which artifacts are named.
func (l *ledger) folder(tree git.Checkout) fs.FS {
	if outsideHome(l.File) {
		return l.repo.confined(path.Dir(l.File))
	}
	return confinedFS{root: tree.Root, folder: path.Dir(l.File)}
}

// changesCode reports whether the task changes more than the documents in its plan's folder.
func (w *workspace) changesCode() bool {
	return slices.ContainsFunc(w.work, func(c git.Change) bool {
		relative, inside := within(path.Dir(w.File), c.Path)
		return !inside || path.Dir(w.File) == "." && !slices.Contains(w.task.Produces(), relative)
	})
}

// upstreamArtifacts returns the files that notch saw the tasks before this one produce, and the list of its steps.
func (l *ledger) upstreamArtifacts(task *plan.Task) []string {
	var names []string
	for _, before := range l.upstream(task) {
		if len(before.Produces()) == 0 {
			continue
		}
		if state, _ := l.state(before.ID); state.Status == flow.Done && state.Evidence != nil {
			for _, result := range state.Evidence.Checks {
				if result.Name == flow.CheckArtifact {
					names = append(names, result.Command)
				}
			}
		}
	}
	if list := l.track(task).StepsFrom; list != "" && !l.lacks(list) {
		names = append(names, list)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(task.Produces(), name) })
}

// readArtifacts is the check of a file that the task produces, or of those before it, which need only be readable.
func (w *workspace) readArtifacts(c flow.Check) checkRun {
	folder, names := w.folder(w.tree), []string{c.Command}
	if c.Name == flow.CheckInputs {
		names = w.upstreamArtifacts(w.task)
	}
	result := flow.Result{Check: c}
	var problems []string
	for _, name := range names {
		verdict := deliverable.Check(folder, name, deliverable.For(w.progress.Workflow.Artifacts, name))
		if name == w.progress.Track.StepsFrom && !verdict.Fatal {
			if _, err := deliverable.Steps(folder, name); err != nil {
				verdict = deliverable.Verdict{Problems: []string{err.Error()}, Fatal: true}
			}
		}
		if verdict.Fatal || c.Name == flow.CheckArtifact && len(verdict.Problems) > 0 {
			problems, result.Exit, result.Missing = append(problems, verdict.Problems...), 1, result.Missing || verdict.Fatal
		}
	}
	result.Detail = strings.Join(problems, "; ")
	return checkRun{result: result, report: checkOf(result)}
}

// plannedSteps returns the steps inside a task on that track. A list that cannot be read is the inputs check's to report.
func (l *ledger) plannedSteps(tree git.Checkout, track flow.Track) []deliverable.Step {
	if track.StepsFrom == "" {
		return nil
	}
	steps, _ := deliverable.Steps(l.folder(tree), track.StepsFrom)
	return steps
}

func partsOf(steps []deliverable.Step) []flow.Part {
	var parts []flow.Part
	for _, step := range steps {
		parts = append(parts, flow.Part{ID: step.ID, Criteria: len(step.Criteria)})
	}
	return parts
}
