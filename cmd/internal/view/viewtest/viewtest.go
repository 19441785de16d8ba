// Package viewtest owns the sample that the views' tests draw:
// a plan with a given text in every field that users write.
package viewtest

import (
	"time"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/query"
)

// Hostile is text that each view could mistake for its own syntax, with characters of every width.
const Hostile = "</script><img src=x onerror=alert(1)> \"] --> a|b `c` **d** [e](f) &lt; \\N " +
	"@g %%{h}%% \x1b[2J\u202e\n# 請求書 👩‍👩‍👧 e\u0301"

// Export returns a plan of five tasks: done, waiting for a person, in progress, blocked and waiting.
func Export(text string) *query.ExportResult {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	finding := state.Finding{Grade: text, File: text, Line: 3, Issue: text, Advice: text}
	check := state.Check{Name: "test", Command: text, Outcome: state.OutcomePassed, Detail: text}
	event := state.Event{
		Time: now, Actor: text, Type: "from_the_future", Status: state.StatusInProgress, Stage: "review",
		Reason: text, Checks: []state.Check{check},
	}
	counts := state.TaskCounts{Total: 5, Done: 1, NeedsHuman: 1, InProgress: 1, Blocked: 1, Pending: 1}
	counts.Waived = 1
	stays := []state.StageTime{{Stage: state.Stage(text), Status: state.StatusInProgress, Millis: 90_000, Visits: 2}}
	x := &query.ExportResult{
		Reply: state.Reply{Plan: text, Next: []string{"notch next"}, Notes: []string{text}}, Time: now,
		Progress: query.PlanProgress{
			Name: text, Title: "The " + text, File: text, Workflow: text, Counts: counts,
			Gate: "PARTIAL", GateAccepted: text,
			Groups:      []query.Group{{Name: text, Counts: counts}, {}},
			Diagnostics: []state.Diagnostic{{File: text, Line: 1, Severity: state.SeverityError, Message: text}},
		},
		Order: query.Order{
			Waves: [][]state.TaskID{{"1", "2"}, {"3", "4"}, {"5"}}, CriticalPath: []state.TaskID{"2", "3", "5"},
			Links: []query.OrderLink{
				{From: []state.TaskID{"1", "2"}, To: []state.TaskID{"3", "4"}},
				{From: []state.TaskID{"3"}, To: []state.TaskID{"5"}, Declared: true},
			},
		},
		Stays: stays, Events: []state.Event{event}, Gate: []state.GateStep{{Name: "e2e", Result: "SKIP", Detail: text}},
		Requirements: []query.Requirement{
			{Name: text, Tasks: []query.CitingTask{{ID: "1", Proof: state.ProofWaived}}, Witnesses: []string{text}},
			{Name: text + " too", Tasks: []query.CitingTask{{ID: "5", Status: state.StatusPending}}},
		},
		Discoveries: []discovery.Discovery{{Worker: text}},
	}
	for i, status := range []state.Status{
		state.StatusDone, state.StatusNeedsHuman, state.StatusInProgress, state.StatusBlocked, state.StatusPending,
	} {
		card := query.Card{
			Task: state.Task{
				ID: state.TaskID(rune('1' + i)), Title: text, Status: status, Stage: "review",
				Holder: text, Reason: text, Findings: []state.Finding{finding},
			},
			Effort: state.Effort{Attempts: 2, Rework: 1, Started: now.Add(-time.Hour), Since: now},
			Group:  text, Waiting: text, Command: "notch next",
		}
		if status == state.StatusDone {
			card.Proof = state.ProofWaived
			card.Waivers = []state.Waiver{{Gate: "lint", Reason: text, Actor: text}}
			card.Dropped = []string{text}
			names := []string{text}
			card.NamedTests = state.NamedTests{
				Witnesses: names, Overrides: names, OverrideReasons: names, Inherited: names, Flaky: names, Owed: names,
			}
		}
		x.Progress.Attention = append(x.Progress.Attention, card)
		x.Tasks = append(x.Tasks, query.ExportedTask{Log: text, TaskDetail: query.TaskDetail{
			Task: card, Text: text, Summary: text, NoChange: text,
			Checks: []state.Check{check}, Events: []state.Event{event}, Stays: stays,
			Rounds: []state.ReviewRound{{
				Number: 1, Verdict: state.Verdict(text), Reviewers: []string{text}, Findings: []state.Finding{finding},
			}},
		}})
	}
	return x
}

// Board returns the same plan as a board.
func Board(text string) *query.BoardResult {
	x := Export(text)
	return &query.BoardResult{Reply: x.Reply, Progress: x.Progress, Tasks: x.Progress.Attention}
}

// Graph returns the same plan as a graph.
func Graph(text string) *query.GraphResult {
	x := Export(text)
	return &query.GraphResult{
		Reply: x.Reply, Tasks: x.Progress.Attention, Order: x.Order, Diagnostics: x.Progress.Diagnostics,
	}
}
