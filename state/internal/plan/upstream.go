package plan

import "slices"

// Context returns the tasks whose results the task builds on or reviews: those that it names, or else its dependencies.
func (p *Plan) Context(task *Task) []*Task {
	var tasks []*Task
	for _, typed := range task.ContextFrom() {
		if named := p.Find(typed); named != nil && named != task {
			tasks = append(tasks, named)
		}
	}
	if len(tasks) == 0 {
		return p.dependencies(task)
	}
	return tasks
}

func (p *Plan) dependencies(task *Task) []*Task {
	var tasks []*Task
	for _, id := range task.DependsOn {
		if dependency := p.Task(id); dependency != nil && dependency != task {
			tasks = append(tasks, dependency)
		}
	}
	return tasks
}

// Upstream returns the tasks that the task depends on, directly or through others, in document order.
func (p *Plan) Upstream(task *Task) []*Task {
	seen := map[*Task]bool{task: true}
	var found []*Task
	for next := p.dependencies(task); len(next) > 0; next = next[1:] {
		if other := next[0]; !seen[other] {
			seen[other] = true
			found = append(found, other)
			next = append(next, p.dependencies(other)...)
		}
	}
	slices.SortFunc(found, func(a, b *Task) int { return a.Line - b.Line })
	return found
}
