package view

import (
	"maps"
	"slices"

	"github.com/notch/notch/cmd/internal/view/phrase"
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
	t.passes(r.Checks)
	t.steps(r.Steps)
	t.waivers(r.Task)
	t.diff(r.Changes)
	if r.Commit != "" {
		t.Line("Commit: %s", r.Commit)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Report)) {
		t.Line("Recorded %s: %s", name, phrase.Clip(r.Report[name], 200))
	}
	t.verdict(r.Verdict, r.Score, r.Record)
	if r.Verdict != "" {
		t.findings(&r.Task)
	}
	if len(r.Task.Experts) > 0 {
		t.Line("Still to report: %s", prose.List(r.Task.Experts, 10))
	}
	switch task := r.Task; {
	case task.Stage == "":
		t.task(task)
	case task.Step != "":
		t.Line("Task %s is at stage %s, on step %s.", task.ID, task.Stage, task.Step)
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

// Moved shows where any other transition has left a task.
func Moved(t *Text, r *state.Transition) {
	t.task(r.Task)
	t.worktree(r.Task)
	t.wave(r.Wave)
}
