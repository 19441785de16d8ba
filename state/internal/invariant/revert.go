package invariant

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// Records only grow, with one exception: a change that undoes a task's commit may take back what that commit added
// to them. It is told by its content and never by its message, so it stays one through a rebase or a squash.

// Step is an earlier commit, which a change may be undoing.
type Step struct {
	Before, After journal.ReadFile
	// Paths holds the paths that the commit changed. Standing holds those that the judged change does not undo.
	Paths, Standing []string
}

// Undone returns the task commits that the change reverts, and the reverts of task commits that it reapplies.
func Undone(location plan.Location, change Change) []Step {
	j := &judge{Change: change, plan: location, journals: journal.NewReader(location, change.After)}
	return append(j.undone(), j.reapplied()...)
}

// reapplied returns the commits that reverted a landing, and that the change exactly undoes.
func (j *judge) reapplied() []Step {
	var steps []Step
	for _, file := range j.Paths {
		id, isJournal := j.plan.TaskOfJournal(file)
		if !isJournal || j.LastStep == nil {
			continue
		}
		step, found := j.LastStep(file)
		differs := func(name string) bool {
			return (name == file || !j.plan.Owns(name)) && !alike(step.Before, j.After, name)
		}
		now, _ := j.journals.Task(id)
		if found && now.Status == flow.Done && !slices.ContainsFunc(step.Paths, differs) {
			steps = append(steps, step)
		}
	}
	return steps
}

func (j *judge) undone() []Step {
	var steps []Step
	for _, file := range j.Paths {
		id, isJournal := j.plan.TaskOfJournal(file)
		if !isJournal || j.LastStep == nil || !j.shrinks(file) {
			continue
		}
		if step, found := j.LastStep(file); found && j.undoes(step, id) {
			steps = append(steps, step)
		}
	}
	return steps
}

func (j *judge) shrinks(file string) bool {
	before, _ := j.Before(file)
	after, _ := j.After(file)
	_, kept := startsWith(normalize(after), journal.WithoutTornTail(normalize(before)))
	return !kept
}

// undoes reports whether the step landed the task or took its code out, and the change takes that back.
func (j *judge) undoes(step Step, id plan.ID) bool {
	was, wasErr := journal.NewReader(j.plan, j.Before).Task(id)
	now, nowErr := j.journals.Task(id)
	if wasErr != nil || nowErr != nil {
		return false
	}
	file := j.plan.Journal(id)
	isCode := func(name string) bool { return !j.plan.Owns(name) }
	reversed := alike(step.Before, j.After, file) && !slices.ContainsFunc(step.Standing, isCode)
	if was.Status != flow.Done {
		return was.Last.Kind == flow.Reverted && reversed
	}
	log := path.Join(j.plan.LogDir(), was.Log().Name)
	if _, err := j.After(log); err == nil && slices.Contains(step.Paths, log) {
		return false
	}
	// A squash or a merge may bring the revert together with the task's next landing.
	earlier, _ := step.Before(file)
	after, _ := j.After(file)
	_, goesOn := startsWith(normalize(after), normalize(earlier))
	if now.Status == flow.Done && now.Log().Name != was.Log().Name && goesOn {
		_, err := j.After(log)
		return err != nil
	}
	return reversed && j.losesTick(was.Landed.Landing.Title)
}

// losesTick reports whether no box of that title is ticked, or one fewer than before.
func (j *judge) losesTick(title string) bool {
	count := func(read journal.ReadFile) (ticks int) {
		text, _ := read(j.plan.File)
		p, err := j.Memo.Plan(j.plan.Dialect(), text)
		if err != nil {
			return 0
		}
		for _, task := range p.Tasks {
			if task.Mark == plan.Done && plan.BareTitle(task.Title) == plan.BareTitle(title) {
				ticks++
			}
		}
		return ticks
	}
	left := count(j.After)
	return left == 0 || left < count(j.Before)
}

// isTakenBack reports whether all that a record loses came with the commits that the change reverts.
func (j *judge) isTakenBack(file string) bool {
	if j.reverted == nil {
		j.reverted = append([]Step{}, j.undone()...)
	}
	steps := slices.DeleteFunc(slices.Clone(j.reverted), func(s Step) bool { return !slices.Contains(s.Paths, file) })
	if len(steps) == 0 {
		return false
	}
	_, afterErr := j.After(file)
	id, isJournal := j.plan.TaskOfJournal(file)
	switch {
	case isJournal:
		step, found := j.LastStep(file)
		return found && (j.undoes(step, id) || j.restores(steps, file) && j.losesNoProof(id))
	case file == j.plan.Discoveries():
		return j.losesOnlyLinesOf(steps, file)
	case path.Ext(file) == ".md":
		// The page may have been reformatted since.
		made := func(s Step) bool { return lacks(s.Before, file) }
		return afterErr != nil && slices.ContainsFunc(steps, made) || j.restores(steps, file)
	case path.Ext(file) == ".toml":
		return j.restores(steps, file) && j.allReplay()
	}
	return j.restores(steps, file)
}

// restores reports whether the change does to the file the exact reverse of one of the steps.
func (j *judge) restores(steps []Step, file string) bool {
	return slices.ContainsFunc(steps, func(s Step) bool {
		return alike(s.After, j.Before, file) && alike(s.Before, j.After, file)
	})
}

// losesNoProof reports whether the task had not landed, so that removing events from its journal loses no proof.
func (j *judge) losesNoProof(id plan.ID) bool {
	was, err := journal.NewReader(j.plan, j.Before).Task(id)
	return err == nil && was.Status != flow.Done
}

func (j *judge) losesOnlyLinesOf(steps []Step, file string) bool {
	before, _ := j.Before(file)
	after, _ := j.After(file)
	mayGo := map[string]bool{"": true}
	for line := range bytes.Lines(normalize(after)) {
		mayGo[string(bytes.TrimSpace(line))] = true
	}
	for _, step := range steps {
		earlier, _ := step.Before(file)
		later, _ := step.After(file)
		added := bytes.TrimPrefix(normalize(later), normalize(earlier))
		for line := range bytes.Lines(added) {
			mayGo[string(bytes.TrimSpace(line))] = true
		}
	}
	for line := range bytes.Lines(normalize(before)) {
		if !mayGo[string(bytes.TrimSpace(line))] {
			return false
		}
	}
	return true
}

// allReplay reports whether each task's journal can still be read, as it cannot once its workflow is gone.
func (j *judge) allReplay() bool {
	text, _ := j.After(j.plan.File)
	p, err := j.Memo.Plan(j.plan.Dialect(), text)
	return err == nil && !slices.ContainsFunc(p.Tasks, func(task *plan.Task) bool {
		_, err := j.journals.Task(task.ID)
		return err != nil
	})
}

func alike(a, b journal.ReadFile, file string) bool {
	first, _ := a(file)
	second, _ := b(file)
	return bytes.Equal(normalize(first), normalize(second))
}

func lacks(read journal.ReadFile, file string) bool {
	_, err := read(file)
	return errors.Is(err, fs.ErrNotExist)
}
