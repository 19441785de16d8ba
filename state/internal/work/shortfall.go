package work

import (
	"context"
	"fmt"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/workspace"
)

// refusal returns why a gate that was just recorded is not met, or nil. before is the task as the gate found it.
func (r *checkResults) refusal(w *workspace.Workspace, before flow.Task) *reply.Error {
	if r.failed() {
		refusal := describe.CheckFailed(w.Snapshot, w.State, r.checks, w.Tree)
		if r.advice != "" {
			refusal.Message += " " + r.advice
		}
		if r.fix != "" && w.State.Status != flow.NeedsHuman {
			refusal.Fix = r.fix
		}
		return refusal
	}
	short := w.State.Shortfall(before.At(), r.comparison)
	if !short.Any() {
		return nil
	}
	return describe.AttemptFailed(w.Snapshot, w.State, shortfallError(w, short, r.comparison), r.checks)
}

func shortfallError(w *workspace.Workspace, short flow.Shortfall, c *evidence.Comparison) *fault.Error {
	switch {
	case len(short.StillRed) > 0:
		return fault.Refused(errcode.NotGreen,
			"these tests failed at red, and must now pass under the same names: %s. "+
				"Put them back as they were, and write the code that they ask for.", prose.SomeOf(short.StillRed))
	case short.NoWitness:
		waive := w.Snapshot.Runnable(w.State.WaiveCommand(workflow.GateWitness))
		if len(c.SharedWith) > 0 {
			return fault.Refused(errcode.NoWitness, `notch.toml has require = "proven", and task %s has no witness: `+
				"it shares its change with %s, so only a Verify: that it had at its start could be one. "+
				"Give each task a change of its own. Only a person may excuse it: %s.",
				w.Task.ID, prose.SomeOf(c.SharedWith), waive)
		}
		why := ""
		if c.Inconclusive != "" {
			why = ", as " + c.Inconclusive
		}
		return fault.Refused(errcode.NoWitness, `notch.toml has require = "proven", and the task has no witness%s. `+
			"Add a test that fails without the change and passes with it. Only a person may excuse it: %s.", why, waive)
	}
	var former []string
	for _, replaced := range c.Replaced {
		if !replaced.Name.IsTasks() || replaced.Now == "" {
			former = append(former, fmt.Sprintf(" Check %s was `%s` at the start, and so that ran too.",
				replaced.Name, replaced.Was))
		}
	}
	return fault.Refused(errcode.TestsLost,
		"these old tests no longer pass on the task's code: %s.%s Fix the code, and leave them as they were. "+
			"Only if the task asks for this change, say why with `verify --override REASON`; "+
			"it then lands as overridden.",
		prose.List(short.Lost.Shown(), evidence.MaxNames+1), strings.Join(former, ""))
}

// overrideNamed records an override of the tests that the last refusal named, and reports whether there were any.
func overrideNamed(ctx context.Context, w *workspace.Workspace, reason string) (bool, error) {
	if reason == "" || w.State.Lost.IsZero() {
		return false, nil
	}
	event := flow.Event{Kind: flow.Overridden, Tests: w.State.Lost, Reason: reason}
	return true, w.Transact(ctx, func(tx *store.Transaction) error { return tx.Record(w.Task.ID, event) })
}

// overrideFound returns an override of the tests that this run has found lost, for an --override given before any
// refusal.
func overrideFound(w *workspace.Workspace, state flow.Task, c *evidence.Comparison, reason string) []flow.Event {
	if reason == "" || c == nil {
		return nil
	}
	lost := state.Shortfall(state.At(), c).Lost
	if lost.IsZero() {
		w.Snapshot.Note("No test is lost, so --override is not recorded.")
		return nil
	}
	return []flow.Event{{Kind: flow.Overridden, Tests: lost, Reason: reason}}
}

// noteProof adds notes that sum up a passed gate: its witnesses, and any overridden, inherited, owed or flaky tests.
func noteProof(w *workspace.Workspace) {
	t, s := w.State, w.Snapshot
	if t.Evidence == nil || t.Evidence.Comparison == nil || t.Track.ChangesNoCode() {
		return
	}
	list := func(what string, tests evidence.TestList) {
		if !tests.IsZero() {
			s.Note("%s: %s.", what, firstTest(tests))
		}
	}
	list("Overridden", t.Overridden())
	list("Inherited", t.Inherited())
	list("Owed", t.Owed())
	list("Flaky", evidence.ListOf(t.Flaky()...))
	c := t.Comparison()
	switch {
	case len(c.Witnesses) > 0:
		s.Note("Witness: %s.", firstOf(c.Witnesses[0].Name, len(c.Witnesses)+c.MoreWitnesses))
	case t.Label() == flow.LabelUnproven:
		s.Note("No check could run, so it lands as unproven. Set checks.test in notch.toml.")
	case len(c.SharedWith) > 0:
		s.Note("Task %s has no witness: it shares its change, so only a Verify: of its own could be one.", t.ID)
	case c.Inconclusive != "":
		s.Note("No witness: %s.", c.Inconclusive)
	case t.Track.AllowNoChange && len(w.Files.Changes) == 0: // as a tester's or a phase's review, with nothing to prove
	case t.Label() == flow.LabelChecked && t.Owed().IsZero() && t.IsLastChance(t.Workflow.Stage(t.Evidence.Stage)):
		s.Note("No witness. A test that fails without this change would make it proven.")
	}
}

// firstTest is firstOf for a list that is not empty. A filtered list may hold only digests, and is then just counted.
func firstTest(tests evidence.TestList) string {
	if len(tests.Names) == 0 {
		return fmt.Sprintf("%d not named", tests.Len())
	}
	return firstOf(tests.Names[0], tests.Len())
}

// firstOf names one test, by the end of its name, and counts the others.
func firstOf(name string, all int) string {
	const most = 48
	if len(name) > most {
		name = "…" + strings.ToValidUTF8(name[len(name)-most:], "")
	}
	if all > 1 {
		return fmt.Sprintf("%s and %d more", name, all-1)
	}
	return name
}
