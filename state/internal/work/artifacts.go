package work

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/workspace"
)

// readArtifacts runs an artifact or inputs check. A file that the task produces or has edited must meet all its rules.
// Other inputs only need to be readable.
func readArtifacts(w *workspace.Workspace, c evidence.Check) runner.Result {
	folder := policy.PlanFolder(w.Snapshot, w.Tree)
	names := []string{c.Command}
	if c.Name == evidence.CheckInputs {
		names = policy.UpstreamArtifacts(w.Snapshot, w.Task)
	}
	result := evidence.Result{Check: c}
	var problems []string
	for _, name := range names {
		found := deliverable.Check(folder, name, deliverable.For(w.State.Workflow.Artifacts, name))
		if name == w.State.Track.StepsFrom && !found.Fatal {
			if _, err := deliverable.Steps(folder, name); err != nil {
				found = deliverable.Verdict{Problems: []string{err.Error()}, Fatal: true}
			}
		}
		answersFor := c.Name == evidence.CheckArtifact || hasEdited(w, name)
		if found.Fatal || answersFor && len(found.Problems) > 0 {
			problems = append(problems, found.Problems...)
			result.Exit = 1
			result.Missing = result.Missing || found.Fatal
		}
	}
	result.Detail = strings.Join(problems, "; ")
	return runner.Result{Recorded: result, Report: reply.CheckOf(result)}
}

// hasEdited reports whether the task changes a file that is named from the plan's folder.
func hasEdited(w *workspace.Workspace, name string) bool {
	return slices.Contains(w.Files.Paths(), w.Snapshot.Beside(name))
}

// requirePlannedSteps refuses a task that has changed the steps or the criteria which it is to follow.
// A list that cannot be read is left to the inputs check.
func requirePlannedSteps(ctx context.Context, w *workspace.Workspace, state flow.Task) error {
	if state.Track.StepsFrom == "" {
		return nil
	}
	list := w.Snapshot.Beside(state.Track.StepsFrom)
	besideList := func(name string) bool { return strings.HasPrefix(name, path.Dir(list)+"/") || name == list }
	edited, err := ownEdits(ctx, w, besideList)
	if err != nil || len(edited) == 0 {
		return err
	}
	objects, err := revisions.Open(ctx, w.Tree)
	if err != nil {
		return err
	}
	defer objects.Close()
	base, err := objects.Commit(w.Base)
	if err != nil {
		return err
	}
	planned, _ := deliverable.Steps(base.Files, list)
	now := policy.PlannedSteps(w.Snapshot, w.Tree, state.Track)
	same := func(a, b deliverable.Step) bool { return a.ID == b.ID && slices.Equal(a.Criteria, b.Criteria) }
	if planned == nil || now == nil || slices.EqualFunc(planned, now, same) {
		return nil
	}
	return fault.Refused(errcode.OutOfRole,
		"task %s has changed the steps or the criteria of %s, which are the planner's. Put them back. "+
			"If they are wrong, report the task as failed, and say why. No attempt is spent",
		w.Task.ID, list).WithFix("%s", state.Command(""))
}

// changesCode reports whether the task changes more than the documents in its plan's folder.
func changesCode(w *workspace.Workspace) bool {
	return slices.ContainsFunc(w.Files.Changes, func(c git.Change) bool {
		relative, inside := disk.Within(path.Dir(w.Snapshot.File), c.Path)
		return !inside || path.Dir(w.Snapshot.File) == "." && !slices.Contains(w.Task.Produces(), relative)
	})
}
