package plan

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/state/internal/plan/taskid"
)

// Find returns the task that a person means by typed, such as "1.2.", "t001"
// or "Task 3", or nil.
func (p *Plan) Find(typed string) *Task {
	typed = strings.Trim(typed, " \t#*:.\\")
	if t := p.byID[ID(typed)]; t != nil {
		return t
	}
	want := taskid.Normalize(typed)
	for _, t := range p.Tasks {
		if taskid.Normalize(string(t.ID)) == want {
			return t
		}
	}
	return nil
}

// Nearest returns the task whose ID is most like typed. It is nil only when the
// plan has no tasks.
func (p *Plan) Nearest(typed string) *Task {
	if t := p.Find(typed); t != nil {
		return t
	}
	want := taskid.Normalize(strings.TrimSpace(typed[:min(len(typed), taskid.MaxLength)]))
	var nearest *Task
	best := 0
	for _, t := range p.Tasks {
		id := taskid.Normalize(string(t.ID))
		// Among equally near IDs, one that opens like the typed one is the likelier.
		cost := taskid.MaxLength*levenshtein.ComputeDistance(want, id) - sharedPrefix(want, id)
		if nearest == nil || cost < best {
			nearest = t
			best = cost
		}
	}
	return nearest
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
