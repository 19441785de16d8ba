package work

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/workspace"
)

// readArtifacts is the check of a file that the task produces, or of those before it, which need only be readable.
func readArtifacts(w *workspace.Workspace, c flow.Check) runner.Result {
	folder := policy.PlanFolder(w.Snapshot, w.Tree)
	names := []string{c.Command}
	if c.Name == flow.CheckInputs {
		names = policy.UpstreamArtifacts(w.Snapshot, w.Task)
	}
	result := flow.Result{Check: c}
	var problems []string
	for _, name := range names {
		found := deliverable.Check(folder, name, deliverable.For(w.State.Workflow.Artifacts, name))
		if name == w.State.Track.StepsFrom && !found.Fatal {
			if _, err := deliverable.Steps(folder, name); err != nil {
				found = deliverable.Verdict{Problems: []string{err.Error()}, Fatal: true}
			}
		}
		if found.Fatal || c.Name == flow.CheckArtifact && len(found.Problems) > 0 {
			problems = append(problems, found.Problems...)
			result.Exit = 1
			result.Missing = result.Missing || found.Fatal
		}
	}
	result.Detail = strings.Join(problems, "; ")
	return runner.Result{Recorded: result, Report: reply.CheckOf(result)}
}

// changesCode reports whether the task changes more than the documents in its plan's folder.
func changesCode(w *workspace.Workspace) bool {
	return slices.ContainsFunc(w.Files.Changes, func(c git.Change) bool {
		relative, inside := disk.Within(path.Dir(w.Snapshot.File), c.Path)
		return !inside || path.Dir(w.Snapshot.File) == "." && !slices.Contains(w.Task.Produces(), relative)
	})
}
