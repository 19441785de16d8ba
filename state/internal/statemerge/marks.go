package statemerge

import (
	"fmt"
	"strings"

	"github.com/notch/notch/state/internal/plan"
)

// progress is what a plan's text says of one task's progress.
type progress struct {
	mark    plan.Mark
	blocked bool
	reason  string
}

func progressOf(p *plan.Plan, id plan.ID) (progress, bool) {
	task := p.Task(id)
	if task == nil || task.IsParent() {
		return progress{}, false
	}
	return progress{task.Mark, task.Blocked, task.BlockedReason}, true
}

// rank orders progress from pending to done.
func (s progress) rank() int {
	switch {
	case s.blocked:
		return 2
	case s.mark == plan.Done:
		return 3
	case s.mark == plan.InProgress:
		return 1
	}
	return 0
}

// PlanText merges two versions of a plan's text, with no journal to decide the marks. It returns nil on a conflict.
func PlanText(location plan.Location, base, ours, theirs []byte, byLines LineMerge) ([]byte, error) {
	m := &merger{Inputs: Inputs{MergeText: byLines}, Location: location}
	m.Files = map[string][]byte{}
	err := m.planFile(versions{base, ours, theirs})
	return m.Files[location.File], err
}

// planFile gives all three versions the same marks, so that only edits of the text are left to merge.
func (m *merger) planFile(v versions) error {
	texts := [3][]byte{v.base, v.ours, v.theirs}
	var plans [3]*plan.Plan
	for i, text := range texts {
		var err error
		plans[i], err = m.Dialect().Parse(text)
		if err != nil {
			m.Conflicts = append(m.Conflicts, Conflict{File: m.File, Why: err.Error()})
			return nil //nolint:nilerr // A side that cannot be read is a conflict for a person.
		}
	}
	base := plans[0]
	ours := plans[1]
	theirs := plans[2]
	ourTitles := titles(ours)
	theirTitles := titles(theirs)
	var misplaced []string
	wanted := map[plan.ID]progress{}
	for _, task := range ours.Tasks {
		switch want, shared := m.decide(task.ID, base, ours, theirs); {
		case !shared:
		case want.marksOtherWork(task.ID, base, ours, theirs, theirTitles) ||
			want.marksOtherWork(task.ID, base, theirs, ours, ourTitles):
			misplaced = append(misplaced, string(task.ID))
		default:
			wanted[task.ID] = want
		}
	}
	for i, p := range plans {
		var err error
		texts[i], err = withProgress(p, wanted)
		if err != nil {
			return err
		}
	}
	merged, clean, err := m.MergeText(texts[0], texts[1], texts[2])
	if err != nil {
		return err
	}
	var why string
	switch {
	case len(misplaced) > 0:
		why = "one side has worked on task " + strings.Join(misplaced, ", ") +
			", and the other has given that ID another title"
	case !clean:
		why = "both sides have edited the same lines of its text"
	default:
		why = newError(merged, ours, theirs)
	}
	if why == "" {
		m.Files[m.File] = merged
	} else {
		m.Conflicts = append(m.Conflicts, Conflict{File: m.File, Why: why, Marked: merged})
	}
	return nil
}

// decide picks a task's progress: from the side with the longer journal, or else the side that changed the mark, or
// else the side with more progress. It returns false unless both sides have the task.
func (m *merger) decide(id plan.ID, base, ours, theirs *plan.Plan) (progress, bool) {
	was, _ := progressOf(base, id)
	mine, inOurs := progressOf(ours, id)
	other, inTheirs := progressOf(theirs, id)
	inBoth := inOurs && inTheirs
	ourMarkWins := other == was || mine != was && mine.rank() > other.rank()
	if lead := m.ahead[id]; lead > 0 || lead == 0 && ourMarkWins {
		return mine, inBoth
	}
	return other, inBoth
}

// marksOtherWork reports whether the worker's mark would end up on other work, as the editor retitled the task.
// A task in flight may be reworded, as long as its old title has not gone to another ID.
func (s progress) marksOtherWork(id plan.ID, base, worker, editor *plan.Plan, editorsTitles map[string]bool) bool {
	was := base.Task(id)
	worked := worker.Task(id)
	edited := editor.Task(id)
	if edited.Title == worked.Title || edited.Mark == s.mark || was != nil && was.Title == edited.Title {
		return false
	}
	return s.mark == plan.Done || s.mark == plan.InProgress && editorsTitles[worked.Title]
}

func titles(p *plan.Plan) map[string]bool {
	all := make(map[string]bool, len(p.Tasks))
	for _, task := range p.Tasks {
		all[task.Title] = true
	}
	return all
}

// withProgress returns the plan's text with its tasks as wanted. It edits them all at once, to save parsing.
func withProgress(p *plan.Plan, wanted map[plan.ID]progress) ([]byte, error) {
	marks := map[plan.ID]plan.Mark{}
	blocks := map[plan.ID]string{}
	for id, want := range wanted {
		switch has, there := progressOf(p, id); {
		case !there || has == want:
		case want.blocked:
			blocks[id] = want.reason
		default:
			marks[id] = want.mark
		}
	}
	text := p.SetMarks(marks)
	if len(blocks) == 0 {
		return text, nil
	}
	marked, err := p.Dialect.Parse(text)
	if err != nil {
		return nil, err
	}
	return marked.SetBlocks(nil, blocks), nil
}

// newError describes an error of the merged plan that neither side has, such as an ID that both gave out.
func newError(text []byte, sides ...*plan.Plan) string {
	merged, err := sides[0].Dialect.Parse(text)
	if err != nil {
		return err.Error()
	}
	had := map[plan.Code]bool{}
	for _, side := range sides {
		for _, found := range side.Errors() {
			had[found.Code] = true
		}
	}
	for _, found := range merged.Errors() {
		if !had[found.Code] {
			return fmt.Sprintf("the two sides' edits together give an error at line %d: %s", found.Line, found.Message)
		}
	}
	return ""
}
