package flow

import (
	"fmt"
	"testing"

	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Each of these is a fault that the model found, at its shortest.
func TestNoGateIsPassedUnseen(t *testing.T) {
	start, reopen := Event{Kind: Started, Parts: []Part{{ID: "A"}}}, Event{Kind: Reopened}
	waive := func(gate workflow.Gate) Event { return Event{Kind: Waived, Gate: gate, Reason: "why"} }
	pass, fail := on("a", Checked, result("test", 0)), on("a", Checked, result("test", 1))
	review := func(expert, grade string) Event {
		e := on("a", Reviewed)
		e.Review = &grading.Review{Expert: expert, Summary: "seen"}
		if grade != "" {
			e.Review.Findings = []grading.Finding{{Grade: grade, Issue: "a fault"}}
		}
		return e
	}
	panel := func(grade string) []Event {
		return []Event{
			start, pass, review("spec", grade), review("auth", ""), review("owasp", ""), review("performance", ""),
			review("maintainability", ""),
		}
	}
	for name, c := range map[string]struct {
		workflow string
		track    workflow.TrackName
		events   []Event
		want     string // the stage, and the waivers that the tick would show
	}{
		"a reopening cannot hide that red was waived": {
			"tdd", "", []Event{start, waive("red"), reopen}, "green [red]",
		},
		"nor that its check was": {
			"tdd", "", []Event{start, waive("test"), on("a", Checked), reopen}, "green [test]",
		},
		"nor from a stage that takes the code as seen": {
			"tdd", "PhaseReview", []Event{start, pass, waive("experts"), reopen}, "integration [experts]",
		},
		"a waiver that was not used leaves no trace": {"tdd", "", []Event{start, waive("review"), reopen}, "red []"},
		"nor one whose stage has been passed since": {
			"quick", "", []Event{start, waive("implement"), reopen, pass}, "land []",
		},
		"a reopening has a step's waived checks run": {
			"lifecycle", "executor", []Event{start, waive("build"), reopen}, "build [build]",
		},
		"a new design calls the experts from anywhere": {
			"tdd", "PhaseReview", append(panel(""), on("b", Stale), Event{Kind: Released},
				Event{Kind: Started, Claim: &Claim{Design: "new"}}, pass), "experts []",
		},
		"an old question does not skip the first stage": {
			"tdd", "PhaseReview", append(panel("P0"), Event{Kind: Released}, Event{Kind: Started, Afresh: true},
				Event{Kind: Resolved, Revise: true}, fail), "integration []",
		},
	} {
		source, _ := workflow.Builtin(c.workflow)
		m := newMachine(t, string(source))
		for i, e := range c.events {
			claim, actor := Claim{Definition: m.workflow.Digest, Base: "b0", Track: c.track}, "ada"
			if e.Claim != nil {
				claim.Design = e.Claim.Design
			} else if e.Kind == Reviewed {
				actor = "reviewer-" + e.Review.Expert
			}
			var err error
			e.Claim = &claim
			m.task, _, err = m.task.Decide(e, actor, e.Time, m.definitions)
			if err != nil {
				t.Fatalf("%s: event %d: %v", name, i+1, err)
			}
		}
		var gates []workflow.Gate
		for _, waiver := range withWaivers(m.task.Waivers, m.task.usedWaivers) {
			gates = append(gates, waiver.Gate)
		}
		if got := fmt.Sprintf("%s %v", m.task.Stage, gates); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
