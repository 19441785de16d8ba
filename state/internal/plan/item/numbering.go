package item

import (
	"cmp"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// Form is how a plan writes its tasks.
type Form uint8

// The forms.
const (
	NumberedBoxes Form = iota
	Headings
	UnnumberedBoxes
)

// DecideForm decides from the whole file which labels are IDs, clears the
// others, and returns the items that count and the form of the plan.
func DecideForm(all []Item) ([]Item, Form) {
	if !slices.ContainsFunc(all, func(it Item) bool { return it.bare }) {
		return all, decideForm(all)
	}
	// Bare headings count as tasks only if the plan has no valid numbering without them. Otherwise the IDs of existing
	// tasks, which name their journals, could change.
	items := withoutBareHeadings(all)
	form := decideForm(items)
	if form == Headings || decideForm(all) != Headings {
		return items, form
	}
	// decideForm has already cleared the labels of checkboxes that merely log the heading tasks.
	isNumbered := func(it Item) bool { return it.Boxed && it.ID != "" }
	if form == UnnumberedBoxes || repeatsID(items) || !slices.ContainsFunc(all, isNumbered) {
		return all, Headings
	}
	return items, form
}

func withoutBareHeadings(all []Item) []Item {
	items := make([]Item, 0, len(all))
	moved := make([]int, len(all))
	for i, it := range all {
		if it.bare {
			continue
		}
		if it.Outer >= 0 {
			it.Outer = moved[it.Outer]
		}
		moved[i] = len(items)
		items = append(items, it)
	}
	return items
}

func repeatsID(items []Item) bool {
	seen := map[taskid.ID]bool{}
	for i := range items {
		it := &items[i]
		if it.ID != "" && it.Boxed && seen[it.ID] {
			return true
		}
		seen[it.ID] = seen[it.ID] || it.Boxed
	}
	return false
}

func decideForm(items []Item) Form {
	dropDoubtfulLabels(items)
	dropNumberedSteps(items)
	dropMentions(items)
	switch {
	case headingsAreTasks(items):
		return Headings
	case slices.ContainsFunc(items, func(it Item) bool { return it.ID != "" }):
		return NumberedBoxes
	default:
		return UnnumberedBoxes
	}
}

// headingsAreTasks reports whether the "Task N" headings are the tasks. They are
// unless checkboxes carry IDs, and a few in a closing checklist do not count.
func headingsAreTasks(items []Item) bool {
	var titled, numbered, plain int
	var overNumbered, overPlain int // headings, by their first checkbox
	seen := map[taskid.ID]bool{}
	for i := range items {
		it := &items[i]
		first := i > 0 && !items[i-1].Boxed
		switch {
		case !it.Boxed:
			titled++
		case it.Level > 0 && it.Named: // "### [x] Task 1" fits either form
		case it.ID.IsCriterion(): // says nothing of how tasks are written
		case it.Certain && first && seen[it.ID]:
			return true // numbered steps, which start again under each heading
		case it.Certain:
			numbered++
			if first {
				overNumbered++
				seen[it.ID] = true
			}
		case it.Outer < 0:
			plain++
			if first {
				overPlain++
			}
		}
	}
	return titled > 0 && numbered == 0 ||
		overPlain > overNumbered && plain > numbered ||
		overNumbered <= 1 && titled > max(numbered, 2)
}

// labelCounts counts the checkboxes of one style of label.
type labelCounts struct {
	certain, outer int       // outer are the doubtful ones that are under no checkbox
	first, last    taskid.ID // of the outer ones
	consecutive    bool      // one outer label follows another
	unsorted       bool      // one outer label is no higher than the one before
}

// usual reports whether the style numbers a list, in a file with this many outer checkboxes.
func (c labelCounts) usual(style string, outer int) bool {
	fromOne := taskid.Follows("", c.first)
	return c.certain > 0 || c.consecutive && (fromOne || style != bare) ||
		c.outer == outer && !c.unsorted && (fromOne || outer > 1)
}

// styleOf groups labels that would number one list: by their letters, or else by their punctuation.
func styleOf(l *taskid.Label) string {
	switch id := string(l.ID); {
	case !lex.IsDigit(id[0]):
		return taskid.Prefix(l.ID)
	case strings.Contains(id, "-"):
		return "-"
	case l.Ended || strings.Contains(id, "."):
		return "."
	default:
		return bare
	}
}

const bare = ""

// dropDoubtfulLabels clears a label that could open a sentence, such as "18" or
// "S3", unless the file's other tasks are numbered the same way.
func dropDoubtfulLabels(items []Item) {
	if !slices.ContainsFunc(items, func(it Item) bool { return it.ID != "" && !it.Certain }) {
		return
	}
	styles, outer := countLabels(items)
	var last taskid.ID // the last label that was kept
	for i := range items {
		it := &items[i]
		if it.ID != "" && !it.Certain && it.Boxed {
			style := styleOf(&it.Label)
			keep := styles[style].usual(style, outer)
			switch {
			case i+1 < len(items) && taskid.Extends(items[i+1].ID, it.ID),
				it.Outer >= 0 && taskid.Extends(it.ID, items[it.Outer].ID):
				keep = true
			case it.Outer >= 0 && lex.IsDigit(it.ID[0]) && items[it.Outer].ID != "",
				style == bare && styles["."].certain > 0:
				keep = keep && taskid.Follows(last, it.ID)
			}
			if !keep {
				it.Label = taskid.Label{}
			}
		}
		last = cmp.Or(it.ID, last)
	}
}

// countLabels also returns the number of checkboxes that are under no other.
func countLabels(items []Item) (styles map[string]labelCounts, outer int) {
	styles = map[string]labelCounts{}
	for i := range items {
		it := &items[i]
		if it.Boxed && it.Outer < 0 {
			outer++
		}
		if !it.Boxed || it.ID == "" {
			continue
		}
		c := styles[styleOf(&it.Label)]
		if it.Certain {
			c.certain++
		} else if it.Outer < 0 {
			n, _ := lex.CutNumber(string(it.ID))
			before, _ := lex.CutNumber(string(c.last))
			c.unsorted = c.unsorted || n < before || it.ID == c.last
			c.consecutive = c.consecutive || c.outer > 0 && taskid.Follows(c.last, it.ID)
			c.outer++
			c.first = cmp.Or(c.first, it.ID)
			c.last = it.ID
		}
		styles[styleOf(&it.Label)] = c
	}
	return styles, outer
}

// dropNumberedSteps clears the labels of a list under a task that counts from 1 again.
func dropNumberedSteps(items []Item) {
	var last taskid.ID
	for i := range items {
		it := &items[i]
		if it.Outer < 0 {
			last = ""
			continue
		}
		_, rest := lex.CutDigits(string(it.ID))
		if rest == "" && items[it.Outer].ID != "" && (it.ID == "1" || last != "" && taskid.Follows(last, it.ID)) {
			last = it.ID
			it.Label = taskid.Label{}
		}
	}
}

// Numbering follows a plan's IDs, so that an unclosed fence ends before the task that comes next.
type Numbering struct {
	Doc  *markdown.Document
	last taskid.ID // of the last task outside code
}

// Visit notes the ID on a line.
func (n *Numbering) Visit(line int) {
	if it, ok := Read(n.Doc, line); ok && it.Certain {
		n.last = it.ID
	}
}

// Resumes reports whether a line is the task that comes next.
func (n *Numbering) Resumes(line int) bool {
	it, ok := Read(n.Doc, line)
	if it.Certain {
		return taskid.Follows(n.last, it.ID)
	}
	return ok && n.last == "" && n.Doc.Lines[line].Indent == 0
}
