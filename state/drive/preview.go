package drive

import (
	"cmp"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/tier"
	"github.com/notch/notch/state/internal/worktree"
)

// PreviewResult holds an assignment for each role of the workflow.
type PreviewResult struct {
	reply.Reply
	Roles []Assignment
}

// Preview returns the assignment that each role would get at its first stage of the task. It changes nothing. If there
// is no such task, it uses a placeholder.
func (s *Session) Preview(id reply.TaskID) (*PreviewResult, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*PreviewResult, error) {
		task := cmp.Or(snapshot.Plan.Task(plan.ID(id)), &plan.Task{ID: "TASK"})
		dir := snapshot.Repo.Home.Root
		if snapshot.UsesWorktrees() {
			dir = worktree.PathOf(snapshot, task.ID)
		}
		used := snapshot.Workflow
		result := &PreviewResult{}
		for _, role := range used.Roles() {
			a := Assignment{Role: role, Dir: snapshot.Repo.Home.Root}
			plays := func(stage workflow.Stage) bool { return !stage.Clerical() && stage.AgentRole() == role }
			if i := slices.IndexFunc(used.Stages, plays); i >= 0 {
				state := flow.Task{ID: string(task.ID), Workflow: used, Stage: used.Stages[i].Name}
				a.setWork(snapshot, task, state)
				a.Dir = dir
			} else {
				a.Judges = true
				a.Shape = used.GateReview.Rubric.Shape()
			}
			if used.Tiers {
				a.Task.Model = modelOf(snapshot, task, a.Judges)
			}
			result.Roles = append(result.Roles, a)
		}
		return result, nil
	})
}

func modelOf(s *store.Snapshot, task *plan.Task, judges bool) string {
	if judges {
		return s.Settings.Models.Name(tier.Top)
	}
	return s.Settings.Models.Name(policy.Assess(task).Tier)
}
