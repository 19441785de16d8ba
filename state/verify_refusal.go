package state

import (
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// gateRefusal returns the refusal of a gate that was recorded as failed, or nil.
func (w *workspace) gateRefusal(stage *flow.Stage, e flow.Event, checks []Check) *Error {
	if stage.Expect != flow.ExpectFailure {
		if !failed(checks) {
			return nil
		}
		refusal := w.checkFailed(w.progress, checks, w.tree)
		if w.progress.Track.ReviewsPhase() && stage.Name == w.progress.Track.First && refusal.Code == "check_failed" && !checks[len(checks)-1].Missing {
			refusal.Message += " If the cause lies in a task, reopen it; this review then starts over. If not, remove the cause and verify again."
			refusal.Fix = "notch reopen TASK --reason REASON"
		}
		return refusal
	}
	if red := w.progress.Red; red != nil && red.Seq == w.progress.Last.Seq {
		for i := range checks {
			checks[i].Expected = checks[i].Outcome != OutcomePassed
		}
		return nil
	}
	refusal := fault.New(fault.Refused, "not_red", "stage %s needs a changed test file and tests that fail, and %s. Only a person may excuse it: %s.",
		stage.Name, flow.NotRed(e.TestFiles, e.Checks), w.address(w.progress.WaiveCommand(flow.Gate(stage.Name))))
	if len(e.TestFiles) == 0 && len(w.work) > 0 {
		w.note("None of these is a test file, by test_files in notch.toml: %s.", someOf(paths(w.work)))
	}
	return w.attemptFailed(w.progress, refusal, checks)
}

// checkFailed is the refusal for checks whose last one did not pass.
func (l *ledger) checkFailed(state flow.Task, checks []Check, tree git.Checkout) *Error {
	last := checks[len(checks)-1]
	code, what := fault.Code("check_failed"), fmt.Sprintf("failed with exit status %d", last.Exit)
	switch {
	case flow.CheckName(last.Name).Reads():
		what = "failed"
	case last.Lacks != "" && last.Exit == 0:
		what = fmt.Sprintf("exited 0, but its output lacks %q, which the task expects", last.Lacks)
	case last.Missing:
		what += ": its program or script is missing here, which is no fault of the code. Install it, or mend the command"
	case last.Detail != "":
		what = "failed (" + last.Detail + ")"
	case last.Outcome == OutcomeTimedOut:
		code, what = "check_timed_out", "timed out (checks.timeout sets the limit)"
	case last.Outcome == OutcomeNoTests:
		code, what = "no_tests", "ran no tests, which is never a pass"
	case last.Exit == 0:
		what = "exited 0, but its output reports failed tests"
	}
	return l.attemptFailed(state, fault.New(fault.Refused, code, "check %s %s, in %s. Only a person may excuse it: %s.",
		last.Name, what, tree.Root, l.address(state.WaiveCommand(state.Workflow.GateOf(flow.CheckName(last.Name))))), checks)
}

// attemptFailed completes the refusal of a gate. After the last attempt it is a person's to answer.
func (l *ledger) attemptFailed(state flow.Task, refusal *fault.Error, checks []Check) *Error {
	task := l.describe(l.plan.Task(plan.ID(state.ID)))
	details := ErrorDetails{Task: &task, Checks: checks}
	if state.Status != flow.NeedsHuman {
		if refusal.Fix = "notch verify " + state.ID; state.At().Command == flow.HandInReport {
			refusal.Fix = state.Next()
		}
		return detailed(refusal, details)
	}
	details.Wave = l.waveSummary(plan.ID(state.ID))
	escalation := detailed(state.RequireActive(), details)
	escalation.Message = refusal.Message + " Now " + escalation.Message
	return escalation
}
