package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Show shows one task in full.
func Show(t *Text, r *query.ShowResult) {
	t.task(r.Task.Task)
	if r.Task.Tier != "" {
		t.Line("Tier: %s", r.Task.Tier)
	}
	t.testLists(r.Task.Task, 8)
	if r.Task.Proof == state.ProofStale {
		t.Line("Its text has changed since it landed. Put that back, or reopen the task.")
	}
	t.worktree(r.Task.Task)
	t.Line("%s:%d", r.File, r.Task.Line)
	t.taskText(r.Text, 12000, "that file")
	if len(r.Subtasks) > 0 {
		t.Line("Subtasks: %s", prose.List(r.Subtasks, 20))
	}
	each(t, r.Verify, 5, "commands", func(command string) { t.Line("Its own check: %s", prose.Clip(command, 200)) })
	if r.Waiting != "" {
		t.Line("Not ready: %s.", r.Waiting)
	}
	if r.Summary != "" {
		t.Line("Summary: %s", prose.Clip(r.Summary, 600))
	}
	const most = 12
	if len(r.Events) > most {
		t.Line("… %d earlier events (--json has all)", len(r.Events)-most)
	}
	for _, e := range r.Events[max(0, len(r.Events)-most):] {
		t.Line("%s %s", e.Time.Format("2006-01-02 15:04Z"), phrase.Event(e))
	}
	if setbacks := phrase.Setbacks(r.Task.Effort); setbacks != "" {
		t.Line("Attempt %d, after %s.", r.Task.Attempts, setbacks)
	}
	if r.Task.Usage.Known() {
		t.Line("Agents used %s.", phrase.Usage(r.Task.Usage))
	}
	each(t, r.Rounds, 10, "rounds", func(round state.ReviewRound) {
		t.Line("Review %d: %s (%s)", round.Number, round.Verdict, round.Record)
	})
	t.findings(&r.Task.Task)
	t.checks(r.Checks)
	t.waivers(r.Task.Task)
	if r.Task.Log != "" {
		t.Line("Log: %s", r.Task.Log)
	}
}
