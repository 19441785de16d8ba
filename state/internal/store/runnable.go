package store

import (
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Runnable makes a suggested command work when pasted. It adds --plan where that is needed, and runs the command in
// home if the working directory has just been removed, or is about to be.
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

// removesDir reports whether notch, with these arguments, lands the task whose worktree is the working directory. An
// agent host whose shell loses its directory treats the command as failed, and skips the next one.
func (s *Snapshot) removesDir(arguments string) bool {
	bound := s.Repo.Bound
	if bound == nil {
		return false
	}
	is := func(command workflow.Command) bool {
		return strings.HasPrefix(arguments+" ", shell.Join(string(command), string(bound.Task))+" ")
	}
	// The command that suggests these arguments may have moved the task since this snapshot.
	state, err := s.Journals.Task(bound.Task)
	return is(workflow.Land) || err == nil && state.LandsNext() && is(state.At().Command)
}
