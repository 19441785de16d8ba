package policy

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// ContextTasks returns the tasks whose results the task builds on or reviews:
// those that it names, or else its dependencies.
func ContextTasks(s *store.Snapshot, task *plan.Task) []*plan.Task {
	var tasks []*plan.Task
	for _, typed := range task.ContextFrom() {
		tasks = append(tasks, s.Plan.Find(typed))
	}
	tasks = slices.DeleteFunc(tasks, func(t *plan.Task) bool { return t == nil || t == task })
	if len(tasks) > 0 {
		return tasks
	}
	return dependencies(s, task)
}

func dependencies(s *store.Snapshot, task *plan.Task) []*plan.Task {
	var tasks []*plan.Task
	for _, id := range task.DependsOn {
		if dependency := s.Plan.Task(id); dependency != nil && dependency != task {
			tasks = append(tasks, dependency)
		}
	}
	return tasks
}

// Upstream returns the tasks that the task depends on, directly or through others, in document order.
func Upstream(s *store.Snapshot, task *plan.Task) []*plan.Task {
	seen := map[*plan.Task]bool{task: true}
	var found []*plan.Task
	for next := dependencies(s, task); len(next) > 0; next = next[1:] {
		if !seen[next[0]] {
			seen[next[0]] = true
			found = append(found, next[0])
			next = append(next, dependencies(s, next[0])...)
		}
	}
	slices.SortFunc(found, func(a, b *plan.Task) int { return a.Line - b.Line })
	return found
}

// openContext returns the context tasks that are being worked on again, for which the task must wait.
func openContext(s *store.Snapshot, task *plan.Task) []*plan.Task {
	if !s.Workflow.Judges() {
		return nil
	}
	return slices.DeleteFunc(ContextTasks(s, task), func(other *plan.Task) bool {
		return other.Mark != plan.InProgress || other.Line > task.Line || slices.Contains(Upstream(s, other), task)
	})
}

// Authors returns all who implemented one of the tasks.
func Authors(s *store.Snapshot, tasks []*plan.Task) ([]string, error) {
	var authors []string
	for _, task := range tasks {
		state, err := s.TaskState(task.ID)
		if err != nil {
			return nil, err
		}
		for _, actor := range state.Implementers {
			if !flow.Among(authors, actor) {
				authors = append(authors, actor)
			}
		}
	}
	return authors, nil
}

// FirstBase returns the commit from which the first of some tasks was started, or "" if none was.
func FirstBase(s *store.Snapshot, counts func(*plan.Task) bool) (flow.Hash, error) {
	var first *flow.Event
	for _, task := range s.Plan.Tasks {
		if !counts(task) {
			continue
		}
		state, err := s.TaskState(task.ID)
		if err != nil {
			return "", err
		}
		if claimed := state.FirstClaim; claimed != nil && (first == nil || claimed.Time.Before(first.Time)) {
			first = claimed
		}
	}
	if first == nil {
		return "", nil
	}
	return first.Claim.Base, nil
}
