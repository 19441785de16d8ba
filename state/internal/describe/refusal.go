package describe

import (
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// CheckFailed is the refusal for checks whose last one did not pass.
func CheckFailed(s *store.Snapshot, state flow.Task, checks []reply.Check, tree git.Checkout) *reply.Error {
	last := checks[len(checks)-1]
	code, what := errcode.CheckFailed, fmt.Sprintf("failed with exit status %d", last.Exit)
	switch {
	case evidence.CheckName(last.Name).Reads():
		what = "failed"
	case last.Lacks != "" && last.Exit == 0:
		what = fmt.Sprintf("exited 0, but its output lacks %q, which the task expects", last.Lacks)
	case last.Missing:
		what += ": its program or script is missing here, which is no fault of the code. " +
			"Install it, or mend the command"
	case last.Detail != "":
		what = "failed (" + last.Detail + ")"
	case last.Outcome == reply.OutcomeTimedOut:
		code, what = errcode.CheckTimedOut, "timed out (checks.timeout sets the limit)"
	case last.Flaw == string(evidence.NoCounts):
		code, what = errcode.NoTests, "reported no test results, where the base reports some, so it is no pass"
	case last.Flaw == string(evidence.Unfinished):
		what = "exited 0 before its runner had finished, so it is no pass"
	case last.Outcome == reply.OutcomeNoTests:
		code, what = errcode.NoTests, "ran no tests, so it is no pass"
	case last.Exit == 0:
		what = "exited 0, but its output reports failed tests"
	}
	waive := s.Runnable(state.WaiveCommand(state.Workflow.GateOf(evidence.CheckName(last.Name))))
	refusal := fault.Refused(code, "check %s %s, in %s. Only a person may excuse it: %s.",
		last.Name, what, tree.Root, waive)
	return AttemptFailed(s, state, refusal, checks)
}

// AttemptFailed adds the task, its checks and the attempts left to a gate's refusal. If no attempt is left, it returns
// an escalation.
func AttemptFailed(s *store.Snapshot, state flow.Task, refusal *fault.Error, checks []reply.Check) *reply.Error {
	task := Task(s, s.Plan.Task(plan.ID(state.ID)))
	details := reply.ErrorDetails{Task: &task, Checks: checks}
	if state.Status != flow.NeedsHuman {
		if left := state.AttemptsLeft(); left != "" {
			refusal.Message += " " + left
		}
		refusal.Fix = "notch verify " + state.ID
		if state.At().Command == workflow.HandInReport {
			refusal.Fix = state.Next()
		}
		return reply.Detailed(refusal, details)
	}
	details.Wave = WaveSummary(s, plan.ID(state.ID))
	escalation := reply.Detailed(state.RequireActive(), details)
	escalation.Message = refusal.Message + " Now " + escalation.Message
	return escalation
}
