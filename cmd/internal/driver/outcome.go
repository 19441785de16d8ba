package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/gate"
	"github.com/notch/notch/state/pr"
	"github.com/notch/notch/state/query"
)

// Outcome is what a run came to.
type Outcome struct {
	state.Assessment
	Complete bool           `json:"complete"`
	Landed   []state.TaskID `json:"landed"`
	// Tasks holds those that the run has landed, or called an agent for, in the plan's order.
	Tasks     []TaskOutcome `json:"tasks"`
	Questions []Question    `json:"questions"`
	Calls     int           `json:"agent_calls"`
	Usage     state.Usage   `json:"usage,omitzero"`
	Millis    int64         `json:"duration_ms"`
	// Waited is the part of that in which the run was paused for a host.
	Waited int64 `json:"waited_ms"`
	// Denied holds the commands that a host did not let its agent run.
	Denied []string `json:"denied,omitempty"`
	// Output is the folder that holds what each agent printed.
	Output  string            `json:"output"`
	Gate    state.Verdict     `json:"gate,omitempty"`
	Summary *gate.PlanSummary `json:"summary,omitempty"`
	// PR is set by a run that was asked to end with the pull request.
	PR *pr.Result `json:"pr,omitempty"`

	released []state.TaskID
}

// TaskOutcome is where a run has left a task, and what it spent on that.
type TaskOutcome struct {
	ID     state.TaskID `json:"id"`
	Title  string       `json:"title"`
	Status state.Status `json:"status"`
	Stage  state.Stage  `json:"stage,omitempty"`
	Proof  state.Proof  `json:"proof,omitempty"`
	Calls  int          `json:"agent_calls"`
	Usage  state.Usage  `json:"usage,omitzero"`
}

// Question is a task that a person must see to, and the command for that.
type Question struct {
	Task   state.TaskID `json:"task"`
	Reason string       `json:"reason"`
	Fix    string       `json:"fix"`
}

func (d *driver) recordLanded(task state.Task) {
	d.emit(Event{Task: task.ID, Kind: Landed, Text: task.Title, Proof: task.Proof})
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !task.IsParent && !slices.Contains(d.outcome.Landed, task.ID) {
		d.outcome.Landed = append(d.outcome.Landed, task.ID)
	}
}

// addQuestion adds a question to the outcome and notifies the user. It is not recorded in the journal: its cause lies
// outside the task, so the next run tries again.
func (d *driver) addQuestion(id state.TaskID, refusal *state.Error) {
	d.keepQuestion(id, refusal)
	d.notify(drive.Question(d.session.Plan, id, refusal.Message, refusal.Fix))
}

func (d *driver) keepQuestion(id state.TaskID, refusal *state.Error) {
	d.emit(Event{Task: id, Kind: SetAside, Text: refusal.Message})
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.outcome.Questions = append(d.outcome.Questions, Question{Task: id, Reason: refusal.Message, Fix: refusal.Fix})
}

func (d *driver) hasQuestion(id state.TaskID) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.ContainsFunc(d.outcome.Questions, func(q Question) bool { return q.Task == id })
}

// releasedAgain notes that the task was released without a verdict, and reports whether that had happened before in
// this run.
func (d *driver) releasedAgain(id state.TaskID) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	again := slices.Contains(d.outcome.released, id)
	d.outcome.released = append(d.outcome.released, id)
	return again
}

// finish reads from the repository what is left, and gives the outcome its exit status.
func (d *driver) finish(ctx context.Context) {
	o := &d.outcome
	d.listTasks()
	next, err := d.repo.Next()
	if hasCode(err, errcode.UnknownPlan) && d.session.Shared {
		d.finishWithoutPlan()
		return
	}
	if err != nil {
		o.Failure = refusalOf(err)
		return
	}
	o.Plan = next.Plan
	o.Complete = next.Complete
	o.Next = []string{"notch status"}
	var held []string
	for _, task := range slices.Concat(next.Active, next.Blocked) {
		switch {
		case d.Task != "" && task.ID != d.Task, d.hasQuestion(task.ID),
			task.Optional && task.Status == state.StatusBlocked:
		case task.Status != state.StatusInProgress:
			if a, err := d.session.Assign(task.ID); err == nil {
				reason := cmp.Or(task.Reason, "it is blocked")
				o.Questions = append(o.Questions, Question{Task: task.ID, Reason: reason, Fix: a.Next[0]})
			}
		case d.heldByAnother(task):
			held = append(held, fmt.Sprintf("%s (%s)", task.ID, task.Holder))
		}
	}
	for _, task := range next.Manual {
		if d.Task == "" {
			reason := "it is manual: a person does it, and then signs it off with `" + task.Command + "`"
			o.Questions = append(o.Questions, Question{Task: task.ID, Reason: reason, Fix: d.RerunCommand})
			d.notify(drive.Question(o.Plan, task.ID, reason, d.RerunCommand))
		}
	}
	o.Failure = d.failure(ctx, next, held)
}

// listTasks says where each task stands that the run has worked on.
func (d *driver) listTasks() {
	all, err := query.List(d.repo.Core, query.ListRequest{})
	if err != nil {
		return // finish meets the same fault
	}
	for _, task := range all.Tasks {
		if calls := d.used[task.ID]; len(calls) > 0 || slices.Contains(d.outcome.Landed, task.ID) {
			d.outcome.Tasks = append(d.outcome.Tasks, TaskOutcome{
				ID: task.ID, Title: task.Title, Status: task.Status, Stage: task.Stage, Proof: task.Proof,
				Calls: len(calls), Usage: usage.Sum(calls...),
			})
		}
	}
}

// finishWithoutPlan ends a run whose plan a sync has taken away. Only a complete plan can be archived.
func (d *driver) finishWithoutPlan() {
	o := &d.outcome
	o.Plan = d.session.Plan
	o.Next = []string{"notch status"}
	if file := d.session.ArchivedAs(); file != "" {
		o.Complete = true
		d.note("Another clone has archived the plan, as " + file + ".")
	} else {
		o.Failure = &state.Error{
			Exit: state.ExitRefused, Code: errcode.PlanGone,
			Message: o.Plan + " has been removed or renamed in another clone, so nothing is left to run",
			Fix:     "notch status",
		}
	}
}

func (d *driver) failure(ctx context.Context, next *state.NextResult, held []string) *state.Error {
	questions := d.outcome.Questions
	switch {
	case ctx.Err() != nil:
		return &state.Error{
			Exit: state.ExitRefused, Code: errcode.Interrupted,
			Message: "interrupted. The agents are ended, and their work is kept", Fix: d.RerunCommand,
		}
	case d.halted != nil:
		return d.halted
	case next.Complete:
		return nil
	case len(questions) > 0:
		return &state.Error{
			Exit: state.ExitNeedsHuman, Code: errcode.NeedsHuman,
			Message: "all that is left needs a person. Run again once that is answered", Fix: questions[0].Fix,
		}
	case d.Task != "":
		return nil
	case len(next.Diagnostics) > 0:
		return &state.Error{
			Exit: state.ExitRefused, Code: errcode.PlanError,
			Message: "no task starts while the plan has an error", Fix: next.Next[0],
			Details: state.ErrorDetails{Diagnostics: next.Diagnostics},
		}
	case d.planStepElsewhere:
		return &state.Error{
			Exit: state.ExitBusy, Code: errcode.Claimed,
			Message: "another clone is planning, or running the final gate", Fix: d.RerunCommand,
		}
	case len(held) > 0:
		return &state.Error{
			Exit: state.ExitBusy, Code: errcode.Claimed,
			Message: "all that is left waits for tasks that others hold: " + strings.Join(held, ", "),
			Fix:     d.RerunCommand,
		}
	}
	return &state.Error{
		Exit: state.ExitNeedsHuman, Code: errcode.NeedsHuman,
		Message: strings.Join(append([]string{"the plan cannot go on without a person."}, next.Notes...), " "),
		Fix:     next.Next[0],
	}
}
