package invariant

import (
	"fmt"
	"path"
	"sync"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ticks judges every box that the change closes.
func (j *judge) ticks(before, after *plan.Plan) {
	adoptions, err := j.journals.Plan()
	if err != nil {
		j.reportUnreadable(err)
		return
	}
	moved := renumberedTicks(before, after)
	wasOpen := sync.OnceValue(func() map[string]bool { return openTitles(before) })
	for _, now := range after.Tasks {
		was := before.Task(now.ID)
		switch {
		case now.Mark != plan.Done:
			j.steps(was, now)
		case was != nil && was.Mark == plan.Done && was.Title == now.Title:
		case moved[now.Title] > 0:
			moved[now.Title]--
		case was != nil && was.Mark == plan.Done && !wasOpen()[now.Title]:
			// A finished task was reworded, and no open one has taken its ID.
		case now.IsParent() && now.ChildrenDone():
		default:
			j.tick(now, &adoptions)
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

// renumberedTicks counts, by title, the finished tasks that no longer stand under their old ID.
func renumberedTicks(before, after *plan.Plan) map[string]int {
	titles := map[string]int{}
	for _, was := range before.Tasks {
		if was.Mark != plan.Done {
			continue
		}
		if now := after.Task(was.ID); now == nil || now.Title != was.Title {
			titles[was.Title]++
		}
	}
	return titles
}

func (j *judge) tick(now *plan.Task, adoptions *flow.Plan) {
	task, err := j.journals.Task(now.ID)
	j.reportUnreadable(err)
	if err != nil || adoptions.Adopted(task) {
		return
	}
	why, fix := "notch has not landed it", task.Next()
	switch {
	case now.IsParent():
		why, fix = "it has a subtask that is not done", "notch next"
	case task.Status == flow.Done && !task.Proves(now.Title):
		why, fix = "the journal under its ID is that of another task", "notch start "+task.ID
	case task.Status == flow.Done:
		if _, err := j.After(path.Join(j.plan.LogDir(), task.Landed.Landing.Log)); err == nil {
			return
		}
		why, fix = "its implementation log is missing", "notch done "+task.ID
	}
	if !task.InFlight() && j.inFlight(task) {
		fix = "notch done " + task.ID
	}
	j.add(Violation{
		Rule: TicksAreEarned, Code: errcode.UnprovenTick, File: j.plan.File, Line: now.Line,
		Message: fmt.Sprintf("task %s is ticked without proof: %s. Put the box back as it was. "+
			"(For work done before notch, a person runs `notch adopt`.)", now.ID, why),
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
