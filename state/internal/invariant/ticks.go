package invariant

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// PutBack is the edit that undoes a tick without proof.
const PutBack = "Put the box back as it was"

// ticks judges every box that the change closes.
func (j *judge) ticks(before, after *plan.Plan) {
	adoptions, err := j.journals.Plan()
	if err != nil {
		j.reportUnreadable(err)
		return
	}
	landings := &attribution.Index{
		Plan: after, PlanState: adoptions, Journal: j.journals.Task,
		IDs: func() []plan.ID { return j.journalsNear(before, after) },
	}
	wasOpen := sync.OnceValue(func() map[string]bool { return openTitles(before) })
	wasTicked := sync.OnceValue(func() map[*plan.Task]bool { return tickedBefore(before, after) })
	for _, now := range after.Tasks {
		was := before.Task(now.ID)
		stays := was != nil && was.Title == now.Title
		switch {
		case now.Mark != plan.Done:
			j.steps(was, now)
		case stays && was.Mark == plan.Done && !wasOpen()[now.Title]:
		case now.IsParent() && now.ChildrenDone():
		case stays && j.hasLanded(now, landings): // the usual case, which needs no look at the other tasks
		case wasTicked()[now]:
		default:
			j.tick(now, landings)
		}
	}
}

func openTitles(p *plan.Plan) map[string]bool {
	titles := map[string]bool{}
	for _, task := range p.Tasks {
		titles[task.Title] = titles[task.Title] || task.Mark != plan.Done
	}
	return titles
}

// tickedBefore returns the tasks that were ticked already, under whatever ID or words.
func tickedBefore(before, after *plan.Plan) map[*plan.Task]bool {
	ticked := map[*plan.Task]bool{}
	for was, now := range attribution.Successors(before, after) {
		ticked[now] = was.Mark == plan.Done
	}
	return ticked
}

// journalsNear names the journals that the change touches, and those of the IDs that it begins or ends with.
func (j *judge) journalsNear(before, after *plan.Plan) []plan.ID {
	ids := map[plan.ID]bool{}
	for _, task := range slices.Concat(before.Tasks, after.Tasks) {
		ids[task.ID] = true
	}
	for _, file := range j.Paths {
		if id, isJournal := j.plan.TaskOfJournal(file); isJournal {
			ids[id] = true
		}
	}
	return slices.Collect(maps.Keys(ids))
}

// hasLanded reports whether the ticked task has a landing in its journal, and a log.
func (j *judge) hasLanded(now *plan.Task, landings *attribution.Index) bool {
	own, err := j.journals.Task(now.ID)
	if err != nil || now.IsParent() {
		return false
	}
	task := landings.State(now, own)
	if task.Status != flow.Done {
		return false
	}
	// A reworded task's landing counts only if the same change adds it, as the squash of a branch does.
	log := path.Join(j.plan.LogDir(), task.Landed.Landing.Log)
	if task.Reworded {
		if _, err := j.Before(log); err == nil {
			return false
		}
	}
	_, err = j.After(log)
	return err == nil
}

func (j *judge) tick(now *plan.Task, landings *attribution.Index) {
	own, err := j.journals.Task(now.ID)
	j.reportUnreadable(err)
	if err != nil || landings.PlanState.Adopted(own, now.Digest()) || j.hasLanded(now, landings) {
		return
	}
	task := landings.State(now, own)
	why, fix := "notch has not landed it", task.Next()
	switch {
	case now.IsParent():
		why, fix = "it has a subtask that is not done", "notch next"
	case now.Manual() && (task.Status != flow.Done || task.Reworded):
		why, fix = "it is manual, and a person signs it off with `notch done --manual`", "notch next"
	case task.Reworded, task.Status != flow.Done && own.Status == flow.Done:
		why, fix = "the journal under its ID is that of another task", "notch start "+task.ID
	case task.Status == flow.Done:
		why, fix = "its implementation log is missing", "notch done "+task.ID
	}
	if !task.InFlight() && j.inFlight(task) {
		fix = "notch done " + task.ID
	}
	j.add(Violation{
		Rule: TicksAreEarned, Code: errcode.UnprovenTick, File: j.plan.File, Line: now.Line, Task: now.ID,
		Message: fmt.Sprintf("task %s is ticked without proof: %s. %s. "+
			"(For work done before notch, a person runs `notch adopt`.)", now.ID, why, PutBack),
		Fix: fix + " --plan " + shell.Quote(j.plan.File),
	})
}

// steps lets the steps of a heading task be ticked only while the task is being worked on.
func (j *judge) steps(was, now *plan.Task) {
	if was == nil || !now.Heading || was.Title != now.Title {
		return
	}
	open := map[string]bool{}
	for _, box := range was.Boxes {
		open[box.Text] = !box.Done
	}
	for _, box := range now.Boxes {
		if !box.Done || !open[box.Text] || ticked(now) <= ticked(was) {
			continue
		}
		task, err := j.journals.Task(now.ID)
		j.reportUnreadable(err)
		if err == nil && task.Workflow == nil && now.Mark != plan.InProgress && !j.inFlight(task) {
			j.add(Violation{
				Rule: TicksAreEarned, Code: errcode.EarlyStep, File: j.plan.File, Line: box.Line,
				Message: fmt.Sprintf("a step of task %s is ticked, and the task has not been started", now.ID),
				Fix:     task.Next() + " --plan " + shell.Quote(j.plan.File),
			})
		}
		return
	}
}

func ticked(t *plan.Task) (n int) {
	for _, box := range t.Boxes {
		if box.Done {
			n++
		}
	}
	return n
}
