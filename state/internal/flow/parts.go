package flow

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Part is one of the steps inside a task, with the number of criteria that were planned for it.
type Part struct {
	ID       string `json:"id"`
	Criteria int    `json:"criteria"`
	// Planned holds the criteria's texts. It is empty under FirstRules.
	Planned []string `json:"planned,omitempty"`
}

// Criterion is one condition of a step, and whether the agent says that it holds.
type Criterion struct {
	Text string `json:"text"`
	Met  bool   `json:"met"`
}

// Part returns the step that the task is on, at a stage that repeats for each.
func (t Task) Part() (Part, bool) {
	if t.Stage == "" || !t.At().EachStep || t.PartsDone >= len(t.Parts) {
		return Part{}, false
	}
	return t.Parts[t.PartsDone], true
}

// PartDone reports whether the task has finished the step with that ID, or is at a stage that does not repeat per step.
func (t Task) PartDone(id string) bool {
	i := slices.IndexFunc(t.Parts, func(p Part) bool { return strings.EqualFold(p.ID, id) })
	return i >= 0 && (i < t.PartsDone || !t.At().EachStep)
}

// RequirePart refuses a step other than the current one. The empty name matches any.
func (t Task) RequirePart(id string) error {
	part, stepping := t.Part()
	switch {
	case id == "" || stepping && strings.EqualFold(id, part.ID):
		return nil
	case stepping:
		return t.refuse(fault.ExitRefused, errcode.WrongStep,
			"task %s takes its steps in order, and is on %s, not %s", t.ID, part.ID, id)
	}
	return t.refuse(fault.ExitRefused, errcode.WrongStep,
		"task %s is at stage %s, which has no step %s", t.ID, t.Stage, id)
}

// counter returns the key of a counter in Task.Counters. At a stage that repeats per step, each step is counted apart.
func (t Task) counter(name workflow.Counter) workflow.Counter {
	if part, stepping := t.Part(); stepping && name != "" {
		return name + ":" + workflow.Counter(part.ID)
	}
	return name
}

func (t Task) validCriteria(criteria []Criterion) error {
	part, _ := t.Part()
	texts := map[string]bool{}
	for i, criterion := range criteria {
		if criterion.Text == "" {
			return grading.BadReport("criteria[%d].text is missing or empty", i)
		}
		texts[deliverable.Fold(criterion.Text)] = true
	}
	for _, text := range part.Planned {
		if !texts[deliverable.Fold(text)] {
			return grading.BadReport("criteria lacks %q: answer each criterion of step %s, in the plan's words",
				text, part.ID)
		}
	}
	if planned := max(part.Criteria, 1); len(part.Planned) == 0 && len(criteria) < planned {
		return grading.BadReport("criteria lists %d, and step %s has %d: answer each", len(criteria), part.ID, planned)
	}
	return nil
}

func unmet(criteria []Criterion) []string {
	var texts []string
	for _, criterion := range criteria {
		if !criterion.Met {
			texts = append(texts, criterion.Text)
		}
	}
	return texts
}
