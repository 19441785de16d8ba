package flow

import (
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// choices says what a person's answers would do.
func (t Task) choices() string {
	to := t.escalation.revise
	if !t.escalation.overrides.IsZero() {
		return "The actions are resume (the override stands), revise (it is refused, and the code must be mended), " +
			"skip and abort"
	}
	if to == reviewedTasks {
		return "The actions are revise (the tasks that it judged open again), resume (one more attempt), " +
			"skip and abort; or let it pass with: " + t.WaiveCommand(workflow.Gate(t.Stage))
	}
	actions := "resume (one more attempt), "
	if to != "" {
		actions += "revise (to " + string(to) + ", with the reason added to its prompt), "
	}
	return "The actions are " + actions + "skip and abort; `notch reset` goes back to the design"
}

// requireInFlight refuses a task that is not claimed.
func (t Task) requireInFlight() error {
	switch t.Status {
	case Done:
		return t.alreadyDone()
	case IsBlocked:
		return t.refuse(fault.ExitRefused, errcode.Blocked, "task %s is blocked: %s", t.ID, t.Reason)
	case Pending:
		return t.refuse(fault.ExitRefused, errcode.NotStarted, "task %s has not been started", t.ID)
	default:
		return nil
	}
}

// RequireActive refuses a task that no stage's command can move.
func (t Task) RequireActive() error {
	if t.Status == NeedsHuman {
		return t.refuse(fault.ExitNeedsHuman, errcode.NeedsHuman,
			"task %s needs a person: %s. %s", t.ID, t.Reason, t.choices())
	}
	return t.requireInFlight()
}

// Require refuses a task whose stage does not wait for the command.
func (t Task) Require(command workflow.Command) error {
	if err := t.RequireActive(); err != nil || t.At().Command == command {
		return err
	}
	if t.At().Command == workflow.Verify {
		return fault.Refused(errcode.WrongStage,
			"task %s is at stage %s: notch has not seen its checks pass", t.ID, t.Stage).
			WithFix("notch verify %s", t.ID)
	}
	return t.refuse(fault.ExitRefused, errcode.WrongStage,
		"task %s is at stage %s, which waits for `%s`, not `%s`", t.ID, t.Stage, t.At().Command, command)
}

// RequireStage refuses a task that is not at the stage, so that a retried command cannot move it twice.
// The empty name matches any stage.
func (t Task) RequireStage(name workflow.StageName) error {
	switch {
	case name == "" || t.InFlight() && t.Stage == name:
		return nil
	case !t.InFlight():
		return t.refuse(fault.ExitRefused, errcode.WrongStage, "task %s is %s, not at stage %s", t.ID, t.Status, name)
	}
	return t.refuse(fault.ExitRefused, errcode.WrongStage, "task %s is at stage %s, not %s", t.ID, t.Stage, name)
}

// RequireWork refuses an empty diff that comes without a reason.
func (t Task) RequireWork(code Code, reason string) error {
	if code.Files > 0 || reason != "" || t.Track.AllowNoChange || t.At().Expect == workflow.ExpectFailure {
		return nil
	}
	return fault.Refused(errcode.NoChange,
		"task %s has changed no file, and an empty diff is not work. "+
			"If it needs no change, say why with --no-change REASON", t.ID).WithFix("notch verify %s", t.ID)
}

// Claimed is the refusal to start a task that is held.
func (t Task) Claimed() error {
	return fault.Busy(errcode.Claimed, "task %s is already claimed by %s, at stage %s", t.ID, t.Holder, t.Stage).
		WithFix("notch next")
}

// StaleEvidence is the refusal to land code that its checks did not see.
func (t Task) StaleEvidence() *fault.Error {
	if t.Track.Judges {
		return fault.Refused(errcode.StaleEvidence,
			"the verdict of task %s is stale, and must be given again: what it judged has changed", t.ID).
			WithFix("notch verify %s", t.ID)
	}
	return fault.Refused(errcode.StaleEvidence,
		"the evidence is stale: task %s changed after its checks ran", t.ID).WithFix("notch verify %s", t.ID)
}

func (t Task) alreadyDone() error {
	return fault.Refused(errcode.AlreadyDone, "task %s is done", t.ID).
		WithFix("notch reopen %s --reason REASON", t.ID)
}

func (t Task) noChecks() error {
	return fault.Refused(errcode.NoChecks,
		"there are no checks that could prove task %s: set checks.test in notch.toml. A person can excuse it: %s",
		t.ID, t.WaiveCommand(t.Workflow.GateOf(evidence.CheckTest))).WithFix("notch init --test COMMAND")
}

func (t Task) unknownGate(gate workflow.Gate, gates []workflow.Gate) error {
	var names []string
	for _, known := range gates {
		names = append(names, string(known))
	}
	return fault.BadInput(errcode.UnknownGate, "%q cannot be waived; these can: %s",
		gate, strings.Join(names, ", ")).WithFix("%s", t.WaiveCommand("GATE"))
}

// refuse returns a refusal whose Fix is the task's next command.
func (t Task) refuse(exit fault.Exit, code errcode.Code, format string, args ...any) error {
	return fault.New(exit, code, format, args...).WithFix("%s", t.Next())
}
