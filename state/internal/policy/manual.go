package policy

import (
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// ManualTasks returns the tasks that a person can do and sign off now, including any that was marked manual after it
// started.
func ManualTasks(s *store.Snapshot) []*plan.Task {
	if !slices.ContainsFunc(s.Plan.Tasks, (*plan.Task).Manual) {
		return nil
	}
	tasks := s.Schedule().Ready()
	for _, id := range s.InProgress {
		tasks = append(tasks, s.Plan.Task(id))
	}
	return slices.DeleteFunc(tasks, func(task *plan.Task) bool { return !task.Manual() || task.Blocked })
}

// SignOffCommand returns the command with which a person finishes a task. It belongs in a message, and never in a Fix
// or a Next line, which agents run unread.
func SignOffCommand(s *store.Snapshot, task *plan.Task) string {
	return s.Runnable(shell.Join("notch", "done", string(task.ID), "--manual", "--reason", "REASON"))
}

// RefuseManual is the refusal to give an agent a task that is a person's.
func RefuseManual(s *store.Snapshot, task *plan.Task) *fault.Error {
	return fault.NeedsHuman(errcode.ForAPerson, "task %s is manual: a person does it, and then signs it off with `%s`",
		task.ID, SignOffCommand(s, task)).WithFix("notch next")
}
