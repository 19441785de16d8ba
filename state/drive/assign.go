package drive

import (
	"cmp"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
)

// Command is the command that advances a task.
type Command string

// The commands. CommandNone is that of a task which is done, blocked, waiting for a person or not in flight.
const (
	CommandNone   Command = ""
	CommandStart  Command = "start"
	CommandVerify         = Command(workflow.Verify)
	CommandReport         = Command(workflow.HandInReport)
	CommandReview         = Command(workflow.HandInReview)
	CommandCommit         = Command(workflow.Commit)
	CommandLog            = Command(workflow.WriteLog)
	CommandDone           = Command(workflow.Land)
)

// Assignment says which command a task is waiting for, and which agent must work before that command is run.
type Assignment struct {
	reply.Reply
	Task    reply.Task
	Command Command
	// NeedsNoAgent is true if the run can issue the command by itself. Role and Stage then describe the agent that is
	// called if the command is refused.
	NeedsNoAgent bool
	Role         string
	Stage        reply.Stage
	// Actor is the name that the agent acts under: its role, or another name if that role wrote the code under review.
	Actor string
	// Experts maps each expert of a review panel to its actor. Clerk is the actor of a commit that needs no agent.
	Experts map[string]string
	Clerk   string
	// Sealed is true if the code must stay as its checks saw it. Judges is true if the agent must give a verdict. Edits
	// is true if it may change files.
	Sealed, Judges, Edits bool
	// Question is what a person must still answer about a task that has been released.
	Question string
	Dir      string
	// Checks holds the commands that the agent may want to run.
	Checks []string
	// Shape is an example of the JSON that the agent hands in, or "". MayFail is true where that may say it failed.
	Shape   string
	MayFail bool

	// needsChangeTo is the commit from which the tree must differ for the stage to pass, or "".
	needsChangeTo git.OID
}

// Assign says what a task waits for.
func (s *Session) Assign(id reply.TaskID) (*Assignment, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*Assignment, error) {
		task, state, err := snapshot.Find(id)
		if err != nil {
			return nil, err
		}
		a := &Assignment{Task: describe.Task(snapshot, task)}
		a.Next = []string{policy.NextCommand(snapshot, task)}
		switch {
		case task.Blocked, a.Task.Elsewhere:
		case slices.Contains(snapshot.Landing, task.ID), policy.ParentDue(task):
			a.Command = CommandDone
			a.NeedsNoAgent = true
		case state.Status != flow.InProgress:
			a.Question = state.Question()
		case state.Holder == "" || snapshot.Local.Tasks[task.ID].Readiness != "" || a.Task.WorktreeLost:
			a.Command = CommandStart
			a.NeedsNoAgent = true
		default:
			a.setStage(snapshot, task, state)
		}
		return a, nil
	})
}

// setStage fills in the work of the stage that a task in progress is at.
func (a *Assignment) setStage(s *store.Snapshot, task *plan.Task, state flow.Task) {
	a.Command = Command(state.At().Command)
	a.Dir = cmp.Or(a.Task.Worktree, s.Repo.Home.Root)
	if state.At().Expect == workflow.ExpectFailure && len(state.Waivers) == 0 {
		a.needsChangeTo = git.OID(state.Claim.Base)
	}
	a.setWork(s, task, state)
}

// setWork fills in who works at the stage, what they may do, and what they hand in.
func (a *Assignment) setWork(s *store.Snapshot, task *plan.Task, state flow.Task) {
	stage, acting := state.At(), state.Acting()
	a.NeedsNoAgent = stage.Clerical()
	a.Sealed = stage.Sealed()
	a.Judges = stage.Rubric != nil
	a.Role = policy.ForTask(acting.AgentRole(), task)
	a.Stage = reply.Stage(acting.Name)
	a.MayFail = state.Workflow.TakesResults()
	a.Actor = a.Role
	if a.Judges && sets.ContainsFold(state.Implementers, a.Role) {
		a.Actor = flow.Outsider(state.Implementers)
	}
	if stage.Independent && !stage.Clerical() {
		a.Actor = state.Actor("")
	}
	a.Clerk = state.Actor("")
	a.Experts = map[string]string{}
	for _, expert := range state.ExpertsOwed() {
		a.Experts[expert] = state.Actor(expert)
	}
	a.Edits = !a.Judges || slices.ContainsFunc(state.Rubric().Grades, func(g grading.Grade) bool { return g.Fixable })
	a.Shape = state.Shape()
	under := policy.ChecksUnder(s, task, s.Settings)
	for _, name := range []evidence.CheckName{
		evidence.CheckFormat, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild, evidence.CheckTask,
		evidence.CheckRun, evidence.OwnChecks, evidence.CheckSetup,
	} {
		for _, c := range under(name) {
			a.Checks = append(a.Checks, c.Command)
		}
	}
}

// GivesUp reports whether the input says that the task has failed, in a workflow that takes that at any stage.
func (a *Assignment) GivesUp(input submission.Input) bool {
	_, failed := submission.FailedResult(string(a.Task.ID), input.JSON, nil)
	return failed && a.MayFail
}
