package plan

import "slices"

// Showing returns a copy of the plan in which the given tasks read as in progress, if they are pending and not blocked.
// The text is unchanged, and edits of the copy go by the text.
func (p *Plan) Showing(inProgress map[ID]bool) *Plan {
	if len(inProgress) == 0 {
		return p
	}
	tasks := make([]Task, len(p.Tasks))
	copies := func(originals []*Task) []*Task {
		list := slices.Clone(originals)
		for i, t := range list {
			list[i] = &tasks[t.Index]
		}
		return list
	}
	shown := *p
	shown.Tasks = copies(p.Tasks)
	shown.Sorted = copies(p.Sorted)
	shown.ReviewsLast = copies(p.ReviewsLast)
	shown.byID = make(map[ID]*Task, len(p.byID))
	for id, t := range p.byID {
		shown.byID[id] = &tasks[t.Index]
	}
	for i, original := range p.Tasks {
		t := &tasks[i]
		*t = *original
		t.Children = copies(t.Children)
		t.Needs = copies(t.Needs)
		if t.Parent != nil {
			t.Parent = &tasks[t.Parent.Index]
		}
		if inProgress[t.ID] && p.byID[t.ID] == original && t.Mark == Pending && !t.Blocked {
			t.Mark = InProgress
			t.onlyShown = true
		}
	}
	return &shown
}

// Written returns the mark that the plan's text gives the task.
func (t *Task) Written() Mark {
	if t.onlyShown {
		return Pending
	}
	return t.Mark
}
