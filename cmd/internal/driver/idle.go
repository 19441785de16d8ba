package driver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// maxIdleFailures is how many tasks in a row may fail without an agent changing a file, before the run stops.
const maxIdleFailures = 3

// effort is what the agents have done at one stage of a task. A panel's experts share it.
type effort struct {
	mutex   sync.Mutex
	called  bool
	changed bool
	words   string
}

func (e *effort) note(run *agentRun) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.called = true
	e.changed = e.changed || run.changed
	e.words = run.words()
}

// idleFailure is a task whose agents failed without changing a file. The fault may be the task's or the agent's,
// so nothing is recorded until another task shows that the role's agent can work, or no other task is left.
type idleFailure struct {
	task      *taskRun
	role, why string
	last      *state.Error
}

// giveUp ends the work on a task that its agents did not get through.
func (r *taskRun) giveUp(ctx context.Context, role, why string, last *state.Error) {
	if !r.effort.called || r.effort.changed {
		r.setAside(ctx, why, last)
		return
	}
	r.mutex.Lock()
	r.idle = append(r.idle, idleFailure{r, role, why, last})
	var ids []state.TaskID
	for _, failure := range r.idle {
		ids = append(ids, failure.task.id)
	}
	r.mutex.Unlock()
	if len(ids) >= maxIdleFailures {
		_ = r.stop(&state.Error{
			Exit: state.ExitRefused, Code: errcode.AgentFailed, Fix: r.RerunCommand,
			Message: fmt.Sprintf("agents failed on tasks %s without changing a file, so no task is blamed. "+
				"The last %s ended with: %s. See to the agent, and run again", prose.SomeOf(ids), role, r.effort.words),
		})
	}
}

// setAsideIdleTasks sets aside the tasks on which the role's agent failed without changing a file, now that the agent
// is known to work. An empty role means every role.
func (d *driver) setAsideIdleTasks(ctx context.Context, role string) {
	isOther := func(f idleFailure) bool { return role != "" && f.role != role }
	d.mutex.Lock()
	var blamed []idleFailure
	if d.stoppedBy == nil && ctx.Err() == nil {
		blamed = slices.DeleteFunc(slices.Clone(d.idle), isOther)
		d.idle = slices.DeleteFunc(d.idle, func(f idleFailure) bool { return !isOther(f) })
	}
	d.mutex.Unlock()
	for _, failure := range blamed {
		failure.task.setAside(ctx, failure.why, failure.last)
		failure.task.handOver(ctx)
	}
}
