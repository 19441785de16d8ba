package plan

import (
	"slices"

	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
	"github.com/notch/notch/state/internal/plan/taskid"
)

type (
	// ID identifies a task.
	ID = taskid.ID
	// Mark is the state that a task's box or Status line shows.
	Mark = item.Mark
	// Prompt is a task's instruction to its implementer.
	Prompt = field.Prompt
)

// The marks.
const (
	Pending    = item.Pending
	InProgress = item.InProgress
	Done       = item.Done
	Blocked    = item.Blocked
	Unknown    = item.Unknown
)

// Interval is a half-open range of phases, or of positions in the order of tasks.
type Interval struct{ From, To int }

// Box is a checkbox that is not a task.
type Box struct {
	Line int
	Text string
	Done bool
}

// Task is one task of a plan. Metadata that ordering does not need is read on
// demand, by methods.
type Task struct {
	ID    ID
	Title string // without comments, the [P] tag or wrapping emphasis
	Line  int    // counts from 1

	// Mark is the box or Status line as written. A heading task without a Status
	// line is Done when it has checkboxes and all of them are ticked.
	Mark Mark
	// Blocked is set for a task that is not done and has the Blocked mark or a
	// BLOCKED comment.
	Blocked       bool
	BlockedReason string

	Optional bool   // by its own "*" or an optional parent's
	Heading  bool   // a heading task, whose mark is a Status line
	Parallel bool   // tagged [P]
	Phase    string // the phase's label; "" outside any phase

	Parent   *Task
	Children []*Task

	DependsOn []ID     // as declared, ranges expanded; in a graph of waves, the wave before
	Files     []string // clean slash paths or globs; a folder ends in "/"
	Verify    []string // shell commands
	NotRun    []NotRun // what its Verify fields hold besides
	Boxes     []Box    // the steps of a heading task, or acceptance criteria

	Ordering

	doc      *markdown.Document
	lastLine int           // the index of its last own line
	box      markdown.Span // the mark between the brackets; unset for a heading task
	textAt   int           // the offset of the text after the box
	status   *status
	fields   []field.Field
	isParent bool
	// onlyShown says that Mark was set by Plan.Showing and is not in the text.
	onlyShown bool
}

// Ordering holds the fields that determine where a task comes in the schedule.
type Ordering struct {
	Index         int      // in Plan.Tasks
	PhaseIndex    int      // in Plan.Phases
	lastPhase     int      // the latest phase of the task and its descendants
	Needs         []*Task  // its own declared dependencies
	NeedsPhases   Interval // the phases that it names as dependencies
	DeclaresNeeds bool     // it or an ancestor declares dependencies, or that it has none
	UnclearNeeds  bool     // it or an ancestor has a dependency that names no task
	Wave          int      // its wave of the graph, from 1; for a task left out, the latest wave before it
	InGraph       bool     // it starts as soon as its wave does
}

// IsParent reports whether the task only groups others, and so is never
// started. A required task whose children are all optional is real work.
func (t *Task) IsParent() bool { return t.isParent }

// ChildrenDone reports whether every child that counts is done, going by the
// leaves and not by the marks of the parents between.
func (t *Task) ChildrenDone() bool { return t.childrenDoneBesides(nil) }

func (t *Task) childrenDoneBesides(skip *Task) bool {
	return !slices.ContainsFunc(t.Children, func(c *Task) bool {
		return c != skip && c.RequiredByParent() && !c.finished()
	})
}

func (t *Task) finished() bool {
	if t.isParent {
		return t.ChildrenDone()
	}
	return t.Mark == Done
}

// RequiredByParent reports whether the task has a parent, and must be done for that parent to be done.
func (t *Task) RequiredByParent() bool { return t.Parent != nil && t.Optional == t.Parent.Optional }

func (t *Task) isUnder(ancestor *Task) bool {
	for t != nil && t.Index > ancestor.Index {
		t = t.Parent
		if t == ancestor {
			return true
		}
	}
	return false
}

func allDone(boxes []Box) bool {
	return !slices.ContainsFunc(boxes, func(b Box) bool { return !b.Done })
}
