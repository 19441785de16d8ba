package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
)

// Advanced shows what a stage's command did, and where that leaves the task.
func Advanced(t *Text, r *state.Transition) {
	if r.Task.Status == state.StatusDone {
		landed(t, r)
		return
	}
	if r.Stopped != nil {
		stopped(t, r)
		return
	}
	t.passes(shortened(r.Checks))
	t.steps(r.Steps)
	t.waivers(r.Task)
	t.diff(r.Changes)
	if r.Commit != "" {
		t.Line("Commit: %s", r.Commit)
	}
	// The notes explain any field that notch recorded differently from how it was submitted.
	if len(r.Notes) > 0 {
		for _, name := range slices.Sorted(maps.Keys(r.Report)) {
			t.Line("Recorded %s: %s", name, prose.Clip(r.Report[name], 200))
		}
	}
	t.verdict(r.Verdict, r.Score, r.Record)
	if r.Verdict != "" {
		t.findings(&r.Task)
	}
	if len(r.Task.Experts) > 0 {
		t.Line("Still to report: %s", prose.List(r.Task.Experts, 10))
	}
	t.brief = r.Brief
	switch task := r.Task; {
	case r.Brief != "": // the brief already names the stage
	case task.Stage == "":
		t.task(task)
	case task.Step != "":
		t.Line("Task %s is at stage %s, on step %s.", task.ID, task.Stage, task.Step)
	case handsOver(r):
		t.Line("Task %s is at stage %s, for a fresh agent.", task.ID, task.Stage)
	default:
		t.Line("Task %s is at stage %s.", task.ID, task.Stage)
	}
}

// landed shows a task that a stage's command has taken to its end.
func landed(t *Text, r *state.Transition) {
	if r.Verdict != "" {
		t.verdict(r.Verdict, r.Score, r.Record)
	}
	Done(t, r)
}

// stopped shows what was recorded, and why the task went no further by itself.
func stopped(t *Text, r *state.Transition) {
	t.verdict(r.Verdict, r.Score, r.Record)
	t.Line("Task %s has not landed, and is at stage %s.", r.Task.ID, r.Task.Stage)
	t.failure(r.Stopped)
}

// shortened cuts the output of tests that failed as they should to its first lines, which show why.
func shortened(checks []state.Check) []state.Check {
	const most = 250
	checks = slices.Clone(checks)
	for i, c := range checks {
		if !c.Expected || c.Tests == nil || c.Output == "" || len(c.Tail) <= most {
			continue
		}
		if end := strings.LastIndexByte(c.Tail[:most], '\n'); end > 0 {
			checks[i].Tail = c.Tail[:end]
		}
	}
	return checks
}

// handsOver reports whether the reply's next command is the one with which another role asks for its brief.
func handsOver(r *state.Transition) bool {
	return len(r.Next) > 0 && strings.HasPrefix(r.Next[0], "notch brief ")
}

// Moved shows where any other transition has left a task.
func Moved(t *Text, r *state.Transition) {
	t.task(r.Task)
	t.worktree(r.Task)
	t.wave(r.Wave)
}
