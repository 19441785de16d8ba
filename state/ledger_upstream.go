package state

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// context returns the tasks whose results the task builds on or judges: those that it names, or else its dependencies.
func (l *ledger) context(task *plan.Task) []*plan.Task {
	var tasks []*plan.Task
	for _, typed := range task.ContextFrom() {
		tasks = append(tasks, l.plan.Find(typed))
	}
	if tasks = slices.DeleteFunc(tasks, func(t *plan.Task) bool { return t == nil || t == task }); len(tasks) > 0 {
		return tasks
	}
	return l.dependencies(task)
}

func (l *ledger) dependencies(task *plan.Task) []*plan.Task {
	var tasks []*plan.Task
	for _, id := range task.DependsOn {
		if dependency := l.plan.Task(id); dependency != nil && dependency != task {
			tasks = append(tasks, dependency)
		}
	}
	return tasks
}

// upstream returns the tasks that the task depends on, directly or through others, in document order.
func (l *ledger) upstream(task *plan.Task) []*plan.Task {
	seen := map[*plan.Task]bool{task: true}
	var found []*plan.Task
	for next := l.dependencies(task); len(next) > 0; next = next[1:] {
		if !seen[next[0]] {
			seen[next[0]], found, next = true, append(found, next[0]), append(next, l.dependencies(next[0])...)
		}
	}
	slices.SortFunc(found, func(a, b *plan.Task) int { return a.Line - b.Line })
	return found
}

// openContext returns the context tasks that are being worked on again, for which the task must wait.
func (l *ledger) openContext(task *plan.Task) []*plan.Task {
	if !l.workflow.Judges() {
		return nil
	}
	return slices.DeleteFunc(l.context(task), func(other *plan.Task) bool {
		return other.Mark != plan.InProgress || other.Line > task.Line || slices.Contains(l.upstream(other), task)
	})
}

// authors returns all who implemented one of the tasks.
func (l *ledger) authors(tasks []*plan.Task) ([]string, error) {
	var authors []string
	for _, task := range tasks {
		state, err := l.state(task.ID)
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

// firstBase returns the commit from which the first of some tasks was started, or "" if none was.
func (l *ledger) firstBase(counts func(*plan.Task) bool) (flow.Hash, error) {
	var first *flow.Event
	for _, task := range l.plan.Tasks {
		if !counts(task) {
			continue
		}
		state, err := l.state(task.ID)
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
