package flow

import (
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Next returns the command that moves the task on.
func (t Task) Next() string {
	switch {
	case t.Status == Done:
		return "notch next"
	case t.Status == IsBlocked:
		return "notch unblock " + t.ID + " --reason REASON"
	case t.Status == NeedsHuman:
		action := "resume"
		if t.escalation.counter != "" {
			action = "revise"
		}
		return "notch resolve " + t.ID + " --action " + action + " --reason REASON"
	case t.Holder == "":
		return "notch start " + t.ID
	}
	return t.Command(t.nextExpert())
}

// nextExpert returns the first expert who has yet to report, or "".
func (t Task) nextExpert() string {
	if owed := t.ExpertsOwed(); len(owed) > 0 {
		return owed[0]
	}
	return ""
}

// Command returns the command that does the task's stage. All agents share git's user name, so a reviewer's command
// names its actor with --as.
func (t Task) Command(expert string) string {
	stage := t.At()
	words := []string{"notch", string(stage.Command), t.ID, "--stage", string(t.Stage)}
	if expert != "" {
		words = append(words, "--expert", expert)
	}
	if part, stepping := t.Part(); stepping {
		words = append(words, "--step", part.ID)
	}
	if actor := t.Actor(expert); actor != "" {
		words = append(words, "--as", actor)
	}
	asksForLog := stage.Command == workflow.WriteLog && t.Summary == ""
	if stage.Command == workflow.HandInReview || stage.Command == workflow.HandInReport || asksForLog {
		words = append(words, "--from", "-")
	}
	return shell.Join(words...)
}

// WaiveCommand returns the command with which a person excuses the gate.
func (t Task) WaiveCommand(gate workflow.Gate) string {
	return shell.Join("notch", "waive", t.ID, "--gate", string(gate), "--reason", "REASON")
}
