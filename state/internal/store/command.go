package store

import (
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// OnPlan runs a command on the chosen plan. It makes every command that the
// result or the error suggests one that works when pasted.
func OnPlan[R reply.Result](r *repo.Repo, command func(*Snapshot) (R, error)) (R, error) {
	return OnChosen(func() (*Snapshot, error) { return Choose(r) }, command)
}

// OnChosen is OnPlan with another way of choosing the plan.
func OnChosen[R reply.Result](choose func() (*Snapshot, error), command func(*Snapshot) (R, error)) (R, error) {
	var none R
	s, err := choose()
	if err != nil {
		return none, reply.Explain(err)
	}
	result, err := command(s)
	if err != nil {
		e := reply.Explain(err)
		e.Fix = s.Runnable(e.Fix)
		e.Details.Notes = s.Notes.List
		return none, e
	}
	common := result.Common()
	common.Plan = s.Name
	common.Notes = s.Notes.List
	for i, next := range common.Next {
		common.Next[i] = s.Runnable(next)
	}
	return result, nil
}

// Runnable names the plan in a suggested command where that is needed, and
// sends it home when the working directory has just been removed, or is about to be.
func (s *Snapshot) Runnable(command string) string {
	steps := shell.Steps(command)
	for i, step := range steps {
		arguments, ours := strings.CutPrefix(step, "notch ")
		if !ours {
			continue
		}
		name, _, _ := strings.Cut(arguments, " ")
		needsPlan := name != "init" && name != "new" && name != "sync" && !strings.Contains(step, " --plan ")
		if needsPlan && s.PlanFlag != "" && !s.Notes.PlanRemoved {
			arguments += " --plan " + shell.Quote(s.PlanFlag)
		}
		if s.Notes.DirRemoved {
			arguments = "-C " + shell.Quote(s.Repo.Home.Root) + " " + arguments
		}
		steps[i] = "notch " + arguments
		if i == 0 && s.removesDir(arguments) {
			steps[i] = "cd " + shell.Quote(s.Repo.Home.Root) + " && " + steps[i]
		}
	}
	return strings.Join(steps, " && ")
}

// removesDir reports whether notch, with these arguments, lands the task whose worktree is the working directory.
// A host whose shell loses its folder takes the command as failed, and drops the next.
func (s *Snapshot) removesDir(arguments string) bool {
	bound := s.Repo.Bound
	if bound == nil {
		return false
	}
	is := func(command flow.Command) bool {
		return strings.HasPrefix(arguments+" ", shell.Join(string(command), string(bound.Task))+" ")
	}
	// The command that suggests these arguments may have moved the task since this snapshot.
	state, err := s.Journals.Task(bound.Task)
	return is(flow.Land) || err == nil && state.LandsNext() && is(state.At().Command)
}
