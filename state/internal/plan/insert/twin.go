package insert

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/plan"
)

// Twin returns the ID of an open task that is identical to the one just added, as after a repeated request, or "".
func (r *Result) Twin(task Task) plan.ID {
	added := r.Plan.Task(task.ID)
	for _, other := range r.Plan.Tasks {
		inPlace := other.Parent == added.Parent && (task.After == "" || other.Index == added.Index+1)
		if other != added && inPlace && other.Mark != plan.Done && other.Title == added.Title &&
			slices.Equal(other.DependsOn, added.DependsOn) && r.details(other) == r.details(added) {
			return other.ID
		}
	}
	return ""
}

func (r *Result) details(t *plan.Task) string {
	_, under, _ := strings.Cut(r.Plan.Text(t), "\n")
	return typeset.Wording(under)
}
