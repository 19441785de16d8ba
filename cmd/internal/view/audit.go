package view

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/notch/notch/state"
)

// Judged ends a report: with the next command, or with its failure and the fix.
func (t *Text) Judged(w io.Writer, j *state.Assessment) {
	if j.Failure == nil {
		t.Print(w, &j.Reply)
		return
	}
	t.Print(w, &state.Reply{Notes: j.Notes})
	Failure(w, j.Failure)
}

// JudgedJSON writes a report as one object, which is whole also when it finds a fault.
func JudgedJSON(w io.Writer, report state.Result, j *state.Assessment) {
	if j.Failure != nil && strings.HasPrefix(j.Failure.Fix, "notch ") {
		j.Next = []string{j.Failure.Fix}
	}
	write(w, j.Failure == nil, report)
}

// Audit shows the ticks, then the commits at fault.
func Audit(t *Text, a *state.AuditResult) {
	if a.Tip != "" {
		t.Line("Audited %s up to %s; %d changed a plan's state.", count(a.Commits, "commit"), shortCommit(a.Tip), a.Judged)
	}
	t.Line("%s", tickCounts(a.Ticks))
	plans := slices.DeleteFunc(slices.Clone(a.Plans), func(p state.AuditedPlan) bool { return len(p.Tasks) == 0 })
	slices.SortStableFunc(plans, func(a, b state.AuditedPlan) int { return b.Ticks.NoLog - a.Ticks.NoLog })
	each(t, plans, 10, "plans", t.weakTicks)
	t.checks(a.Checks)
	each(t, a.Settled, 5, "settled", func(b state.CommitViolation) {
		t.Line("%s %s:%d: %s", shortCommit(b.Commit), b.File, b.Line, settledBreach(b))
	})
	commit := ""
	each(t, a.Violations, 20, "violations", func(b state.CommitViolation) {
		if b.Commit != commit {
			t.Line("Commit %s", byline(b))
		}
		commit = b.Commit
		t.Line("  %s:%d: rule %d: %s", b.File, b.Line, b.Rule, clip(b.Message, 400))
	})
}

func tickCounts(c state.TickCounts) string {
	text := fmt.Sprintf("%s: %d proven, %d waived, %d unproven", count(c.Total, "tick"), c.Proven, c.Waived, c.Unproven)
	if c.Adopted > 0 {
		text += fmt.Sprintf(" (%d adopted)", c.Adopted)
	}
	if c.NoLog > 0 {
		text += fmt.Sprintf("; %d with no implementation log", c.NoLog)
	}
	return text + "."
}

// weakTicks names each tick that is less than proven.
func (t *Text) weakTicks(p state.AuditedPlan) {
	var unlogged, logged, waived []string
	for _, tick := range p.Tasks {
		switch {
		case tick.Proof == state.ProofWaived:
			waived = append(waived, fmt.Sprintf("%s (%s)", tick.ID, waivedGates(tick)))
		case tick.Log == "":
			unlogged = append(unlogged, string(tick.ID))
		default:
			logged = append(logged, string(tick.ID))
		}
	}
	t.Line("%s:", p.File)
	for _, group := range []struct {
		label string
		tasks []string
	}{{"Unproven, with no log", unlogged}, {"Unproven, with a log", logged}, {"Waived", waived}} {
		if len(group.tasks) > 0 {
			t.Line("  %s: %s", group.label, names(group.tasks, 15))
		}
	}
}

func waivedGates(tick state.Tick) string {
	gates := make([]state.Gate, len(tick.Waivers))
	for i, waiver := range tick.Waivers {
		gates[i] = waiver.Gate
	}
	return names(gates, 5)
}

func shortCommit(name string) string { return name[:min(len(name), 10)] }

func byline(b state.CommitViolation) string {
	return fmt.Sprintf("%s by %s: %s", shortCommit(b.Commit), clip(b.Author, 40), clip(b.Subject, titleWidth))
}

// settledBreach leaves out the advice that a violation's message ends in, which no longer applies.
func settledBreach(b state.CommitViolation) string {
	what, _, _ := strings.Cut(b.Message, ". ")
	return fmt.Sprintf("settled (%s): rule %d: %s", strings.ReplaceAll(string(b.Settled), "_", " "), b.Rule, clip(what, 300))
}
