package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/audit"
)

// Audit shows the ticks, then the commits at fault.
func Audit(t *Text, r *audit.AuditResult) {
	if r.Tip != "" {
		t.Line("Audited %s up to %s; %d changed a plan's state.",
			phrase.Count(r.Commits, "commit"), phrase.Hash(r.Tip), r.Judged)
	}
	t.Line("%s", tickCounts(r.Ticks))
	plans := slices.DeleteFunc(slices.Clone(r.Plans), func(p audit.AuditedPlan) bool { return len(p.Tasks) == 0 })
	slices.SortStableFunc(plans, func(a, b audit.AuditedPlan) int { return b.Ticks.NoLog - a.Ticks.NoLog })
	each(t, plans, 10, "plans", t.weakTicks)
	each(t, r.Weak, 20, "ticks", func(tick audit.WeakTick) {
		t.Line("%s:%d: %s", tick.File, tick.Line, weakTick(tick))
	})
	t.checks(r.Checks)
	each(t, r.Settled, 5, "settled", func(v audit.CommitViolation) {
		t.Line("%s %s:%d: %s", phrase.Hash(v.Commit), v.File, v.Line, settledViolation(v))
	})
	commit := ""
	each(t, r.Violations, 20, "violations", func(v audit.CommitViolation) {
		if v.Commit != commit {
			t.Line("Commit %s", byline(v))
		}
		commit = v.Commit
		t.Line("  %s:%d: rule %d: %s", v.File, v.Line, v.Rule, prose.Clip(v.Message, 400))
	})
}

func tickCounts(c audit.TickCounts) string {
	text := phrase.Join(": ", phrase.Count(c.Total, "tick"), phrase.Proofs(c.ProofCounts))
	if c.Adopted > 0 {
		text += fmt.Sprintf(" (%d adopted)", c.Adopted)
	}
	if c.NoLog > 0 {
		text += fmt.Sprintf("; %d with no implementation log", c.NoLog)
	}
	return text + "."
}

// weakTicks names each tick that is less than checked, the weakest first.
func (t *Text) weakTicks(p audit.AuditedPlan) {
	t.Line("%s:", p.File)
	var unlogged []string
	byProof := map[state.Proof][]string{}
	for _, tick := range p.Tasks {
		name := string(tick.ID)
		if tick.Proof == state.ProofWaived {
			name += " (" + waivedGates(tick) + ")"
		}
		if tick.Log == "" {
			unlogged = append(unlogged, name)
		} else {
			byProof[tick.Proof] = append(byProof[tick.Proof], name)
		}
	}
	list := func(title string, tasks []string) {
		if len(tasks) > 0 {
			t.Line("  %s: %s", title, prose.List(tasks, 15))
		}
	}
	list("Unproven, with no log", unlogged)
	for _, proof := range slices.Backward(state.Proofs()) {
		title := prose.Title(proof)
		if proof == state.ProofUnproven {
			title += ", with a log"
		}
		list(title, byProof[proof])
	}
}

func weakTick(tick audit.WeakTick) string {
	return fmt.Sprintf("task %s is only %s: %s", tick.ID, tick.Proof, phrase.Meaning(tick.Proof))
}

func waivedGates(tick audit.Tick) string {
	gates := make([]state.Gate, len(tick.Waivers))
	for i, waiver := range tick.Waivers {
		gates[i] = waiver.Gate
	}
	return prose.List(gates, 5)
}

func byline(v audit.CommitViolation) string {
	return fmt.Sprintf("%s by %s: %s",
		phrase.Hash(v.Commit), prose.Clip(v.Author, 40), prose.Clip(v.Subject, titleWidth))
}

// settledViolation leaves out the advice that a violation's message ends in, which no longer applies.
func settledViolation(v audit.CommitViolation) string {
	what, _, _ := strings.Cut(v.Message, ". ")
	return fmt.Sprintf("settled (%s): rule %d: %s", phrase.Words(v.Settled), v.Rule, prose.Clip(what, 300))
}
