// Package insert writes a new task into a plan, in the style of the tasks around it.
// Plans are written in so many ways that each edit is checked by reading its result.
package insert

import (
	"slices"

	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
)

// Task is a task to add. Every ID in it, other than its own, must name a task of the plan.
type Task struct {
	ID    plan.ID
	Title string // on one line
	Body  string
	// After is the sibling that it follows. If After is empty, it becomes the last child of Parent, or without a Parent
	// follows the plan's last ordinary task.
	After, Parent plan.ID
	DependsOn     []plan.ID
	Files         []string // clean slash paths
	Verify        string
	// Steps writes it as a micro-task: with step lines, and with "Files: none" if it has no files.
	Steps bool
	// FoundBy is the task whose agent asks for it, in an unattended run. A line under the title records that.
	FoundBy plan.ID
	// Blocked, if set, is the reason for which it is written blocked.
	Blocked string
}

// Result is a plan with the task in it.
type Result struct {
	Text []byte
	Plan *plan.Plan
	// Later is the sibling that the task follows, if it was placed later than requested to keep it out of a dependency
	// range such as "1-3".
	Later plan.ID
	// Joined holds the tasks that now depend on the new one, because it could not be kept out of their dependency
	// range.
	Joined []plan.ID
}

// Part is a part of a task.
type Part string

// The parts that a plan may be unable to hold.
const (
	ItsPlace        Part = "place"
	ItsTitle        Part = "title"
	ItsDependencies Part = "dependencies"
	ItsFiles        Part = "files"
	ItsCommand      Part = "command"
)

// UnfitError names the part of a task that would not read back as it was given.
type UnfitError struct{ Part Part }

func (e *UnfitError) Error() string { return "the plan cannot hold the task's " + string(e.Part) }

// maxMoves bounds how many ranges a task is moved past.
const maxMoves = 8

// Into returns the plan with the task added as pending. Ticked parents of it are unticked; no other task changes.
func Into(p *plan.Plan, task Task) (*Result, error) {
	if p.Positional {
		return intoNumbered(p, task)
	}
	first, err := place(p, task)
	if err != nil {
		return nil, err
	}
	result := first
	for range maxMoves {
		if len(result.Joined) == 0 {
			return result, nil
		}
		task.After = pastRanges(result, task.ID)
		if task.After == "" {
			break
		}
		result, err = place(p, task)
		if err != nil {
			break
		}
		result.Later = task.After
	}
	return first, nil //nolint:nilerr // the first place was good enough
}

// intoNumbered first writes the IDs in, since a task among the others would renumber them.
func intoNumbered(p *plan.Plan, task Task) (*Result, error) {
	numbered, err := p.Dialect.Parse(p.WriteIDs())
	if err != nil {
		return nil, err
	}
	sameTask := func(a, b *plan.Task) bool { return a.ID == b.ID && a.Title == b.Title }
	if numbered.Positional || !slices.EqualFunc(p.Tasks, numbered.Tasks, sameTask) {
		return nil, &UnfitError{ItsPlace}
	}
	return Into(numbered, task)
}

// pastRanges returns the sibling after which the added task would lie outside the dependency ranges that now include
// it, or "" if there is none in its phase.
func pastRanges(result *Result, id plan.ID) plan.ID {
	p := result.Plan
	added := p.Task(id)
	last := added
	for _, joined := range result.Joined {
		for _, needed := range p.Task(joined).Needs {
			if needed.Index > last.Index {
				last = needed
			}
		}
	}
	for last != nil && last.Parent != added.Parent {
		last = last.Parent
	}
	if last == nil || last == added || last.PhaseIndex != added.PhaseIndex {
		return ""
	}
	return last.ID
}

// place tries the plan's own style, and then plainer ones.
func place(p *plan.Plan, task Task) (*Result, error) {
	at := locate(p, task)
	var unfit error
	for _, manner := range []fidelity{likeOthers, plainly, spelledOut} {
		editor := markdown.Editor{Document: p.Document()}
		at.write(&editor, at.lines(task, manner))
		after, err := p.Dialect.Parse(editor.Apply())
		if err != nil {
			return nil, err
		}
		joined, err := readBack(at, after, task)
		if err != nil {
			unfit = err
			continue
		}
		text := after.SetMark(task.ID, plan.Pending)
		if task.Blocked != "" {
			text = after.Block(task.ID, task.Blocked)
		}
		after, err = p.Dialect.Parse(text)
		return &Result{Text: text, Plan: after, Joined: joined}, err
	}
	return nil, unfit
}

// readBack checks that the edited plan differs from the original by the new task alone. It returns the tasks that now
// depend on the new one.
func readBack(at position, after *plan.Plan, task Task) (joined []plan.ID, err error) {
	before := at.plan
	added := after.Task(task.ID)
	if added == nil || len(after.Tasks) != len(before.Tasks)+1 || len(after.Loose) != len(before.Loose) {
		return nil, &UnfitError{ItsPlace}
	}
	others := slices.Delete(slices.Clone(after.Tasks), added.Index, added.Index+1)
	for i, was := range before.Tasks {
		now := others[i]
		needs := slices.DeleteFunc(slices.Clone(now.DependsOn), func(id plan.ID) bool { return id == task.ID })
		if now.ID != was.ID || now.Title != was.Title || idOf(now.Parent) != idOf(was.Parent) ||
			!slices.Equal(needs, was.DependsOn) || after.Text(now) != before.Text(was) {
			return nil, &UnfitError{ItsPlace}
		}
		if len(needs) < len(now.DependsOn) {
			joined = append(joined, now.ID)
		}
	}
	return joined, task.requireSame(added, at)
}

func (task Task) requireSame(added *plan.Task, at position) error {
	var commands []string
	if task.Verify != "" {
		commands = []string{task.Verify}
	}
	mayBeOptional := at.parent != nil && at.parent.Optional || at.sibling != nil && at.sibling.Optional
	switch {
	case idOf(added.Parent) != idOf(at.parent), added.Mark != plan.Pending, len(added.Boxes) > 0:
		return &UnfitError{ItsPlace}
	case added.Title != task.Title, added.Blocked, added.Parallel, added.Optional && !mayBeOptional:
		return &UnfitError{ItsTitle}
	case !slices.Equal(added.DependsOn, task.DependsOn):
		return &UnfitError{ItsDependencies}
	case !slices.Equal(added.Files, task.Files):
		return &UnfitError{ItsFiles}
	case !slices.Equal(added.Verify, commands), len(added.Runs()) > 0:
		return &UnfitError{ItsCommand}
	}
	return nil
}

func idOf(t *plan.Task) plan.ID {
	if t == nil {
		return ""
	}
	return t.ID
}
