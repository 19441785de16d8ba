package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state"
)

// Started shows a task that has just been claimed, with all that is needed to work on it.
func Started(t *Text, r *state.Transition) {
	t.Line("Started %s", heading(r.Task))
	t.taskText(r.Text, 3000, "`notch show "+string(r.Task.ID)+"`")
	t.checks(r.Checks)
	if r.Task.Tier != "" {
		t.Line("Role: %s. Tier: %s, for a complexity of %d.", r.Task.Role, r.Task.Tier, *r.Task.Score)
	}
	if r.Task.SentBackBy != "" {
		t.Line("Sent back by %s.", r.Task.SentBackBy)
		t.findings(&r.Task)
	}
	if r.Task.Worktree != "" {
		t.Line("Work in %s, and leave the checkbox to notch.", r.Task.Worktree)
	} else {
		t.Line("Work in this checkout, and leave the checkbox to notch.")
	}
}

// Wave shows the tasks that were started together.
func Wave(t *Text, w *state.StartWaveResult) {
	each(t, w.Tasks, 30, "tasks", func(task state.Task) {
		t.Line("Started %s (stage %s)", heading(task), task.Stage)
		t.worktree(task)
	})
}

// Advanced shows what a stage's command did, and where that leaves the task.
func Advanced(t *Text, r *state.Transition) {
	t.checks(r.Checks)
	t.steps(r.Steps)
	t.waivers(r.Task)
	t.changes(r.Changes)
	if r.Commit != "" {
		t.Line("Commit: %s", r.Commit)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Report)) {
		t.Line("Recorded %s: %s", name, clip(r.Report[name], 200))
	}
	if t.verdict(r.Verdict, r.Score, r.Record); r.Verdict != "" {
		t.findings(&r.Task)
	}
	if len(r.Task.Experts) > 0 {
		t.Line("Still to report: %s", names(r.Task.Experts, 10))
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

// Briefing shows a prompt as it is.
func Briefing(t *Text, b *state.BriefResult) {
	for line := range strings.Lines(b.Brief) {
		t.Line("%s", strings.TrimSuffix(line, "\n"))
	}
	t.Line("")
}

// Finale shows a final gate whose steps stand passed, and what its review came to.
func Finale(t *Text, f *state.GateResult) {
	t.steps(f.Steps)
	t.verdict(f.Verdict, nil, f.Record)
	t.findings(&state.Task{Findings: f.Findings})
	t.summary(f.Summary)
}

func (t *Text) summary(s *state.PlanSummary) {
	if s != nil {
		t.Line("%s done (%d waived, %d unproven), after %s.", count(s.Tasks, "task"), s.Waived, s.Unproven, count(s.Reviews, "review"))
		t.Line("%s changed: %s", count(len(s.Files), "file"), cmp.Or(names(s.Files, 20), "none"))
	}
}

// Retreat shows the tasks that a reset released.
func Retreat(t *Text, r *state.ResetResult) {
	t.Line("Back to design. Released: %s.", cmp.Or(names(r.Released, 20), "none"))
}

// Landed shows a task that is done.
func Landed(t *Text, r *state.Transition) {
	t.task(r.Task)
	t.waivers(r.Task)
	t.changes(r.Changes)
	if r.Task.Log != "" {
		t.Line("Log: %s", r.Task.Log)
	}
	if recap := r.Recap; recap != nil {
		verdicts := make([]string, len(recap.Reviews))
		for i, round := range recap.Reviews {
			verdicts[i] = string(round.Stage) + " " + string(round.Verdict)
		}
		t.Line("Reviews: %s. Done: %d of %d.", strings.Join(verdicts, ", "), recap.Done, recap.Total)
	}
	t.wave(r.Wave)
}

// Moved shows where any other transition has left a task.
func Moved(t *Text, r *state.Transition) {
	t.task(r.Task)
	t.worktree(r.Task)
	t.wave(r.Wave)
}
