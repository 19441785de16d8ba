package drive

import (
	"slices"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
)

// Command is the command that takes a task on.
type Command string

// The commands. CommandNone is that of a task which is done, blocked, waiting for a person or not in flight.
const (
	CommandNone   Command = ""
	CommandStart  Command = "start"
	CommandVerify         = Command(flow.Verify)
	CommandReport         = Command(flow.HandInReport)
	CommandReview         = Command(flow.HandInReview)
	CommandCommit         = Command(flow.Commit)
	CommandLog            = Command(flow.WriteLog)
	CommandDone           = Command(flow.Land)
)

// Assignment is what a task waits for, and which agent works before that move.
type Assignment struct {
	reply.Reply
	Task    reply.Task
	Command Command
	// NeedsNoAgent is true of a move that needs no agent. Role and Stage are then those of the one who mends what it refuses.
	NeedsNoAgent bool
	Role         string
	Stage        reply.Stage
	// Actor is the role, unless that has implemented what it must now judge.
	Actor string
	// Sealed is true where the code must be as its checks saw it; Judges, where a verdict is due; Edits, where the agent may change files.
	Sealed, Judges, Edits bool
	// Question is what a task that has been released still needs a person for.
	Question string
	Dir      string
	// Checks holds the commands that the agent may want to run.
	Checks []string

	mayFail bool
}

// Assign says what a task waits for.
func (s *Session) Assign(id reply.TaskID) (*Assignment, error) {
	return onSession(s, func(current *store.Snapshot) (*Assignment, error) {
		task, state, err := current.Find(id)
		if err != nil {
			return nil, err
		}
		a := &Assignment{Task: describe.Task(current, task), Reply: reply.Reply{Next: []string{policy.NextCommand(current, task)}}}
		switch {
		case task.Blocked, a.Task.Elsewhere:
		case slices.Contains(current.Landing, task.ID), policy.ParentDue(current, task):
			a.Command, a.NeedsNoAgent = CommandDone, true
		case state.Status != flow.InProgress:
			a.Question = state.Question()
		case state.Holder == "" || current.Local.Tasks[task.ID].Readiness != "" || a.Task.WorktreeLost:
			a.Command, a.NeedsNoAgent = CommandStart, true
		default:
			assignStage(current, a, task, state)
		}
		return a, nil
	})
}

func assignStage(s *store.Snapshot, a *Assignment, task *plan.Task, state flow.Task) {
	stage, acting := state.At(), state.Acting()
	a.Command, a.NeedsNoAgent, a.Sealed, a.Judges = Command(stage.Command), stage.Clerical(), stage.Sealed(), stage.Rubric != nil
	a.Role, a.Stage, a.mayFail = policy.ForTask(acting.AgentRole(), task), reply.Stage(acting.Name), state.Workflow.TakesResults()
	if a.Actor = a.Role; a.Judges && flow.Among(state.Implementers, a.Role) {
		a.Actor = flow.Outsider(state.Implementers)
	}
	a.Edits = !a.Judges || slices.ContainsFunc(state.Rubric().Grades, func(g flow.Grade) bool { return g.Fixable })
	if a.Dir = a.Task.Worktree; a.Dir == "" {
		a.Dir = s.Repo.Home.Root
	}
	under := policy.ChecksUnder(s, task, s.Settings)
	for _, name := range []flow.CheckName{flow.CheckFormat, flow.CheckLint, flow.CheckTest, flow.CheckBuild, flow.CheckTask, flow.CheckRun} {
		for _, c := range under(name) {
			a.Checks = append(a.Checks, c.Command)
		}
	}
}

// GivesUp reports whether the input says that the task has failed, in a workflow that takes such a report at any stage.
func (a *Assignment) GivesUp(input submission.Input) bool {
	_, failed := submission.FailedResult(string(a.Task.ID), input.JSON, nil)
	return failed && a.mayFail
}
