package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// Agenda shows what there is to do now.
func Agenda(t *Text, a *state.NextResult) {
	t.diagnostics(a.Diagnostics, 5)
	each(t, a.Active, 8, "in flight", func(task state.Task) {
		if task.Elsewhere {
			t.Line("Taken: %s (%s)", heading(task), standing(task))
			return
		}
		t.Line("Resume %s (%s)", heading(task), standing(task))
		if t.worktree(task); task.Status == state.StatusNeedsHuman {
			t.findings(&task)
		}
	})
	each(t, a.Ready, 5, "ready", func(task state.Task) { t.Line("Ready: %s", heading(task)) })
	if len(a.Active)+len(a.Ready) == 0 {
		each(t, a.Blocked, 5, "blocked", t.task)
	}
	if a.Complete && a.Plan != "" {
		t.Line("The plan is complete.")
	}
}

// Overview shows the open plans first.
func Overview(t *Text, o *state.StatusResult) {
	plans := phrase.Pressing(o.Plans)
	detail := 10
	if len(plans) > 1 {
		detail = 3
	}
	each(t, plans, 15, "plans", func(p state.PlanProgress) {
		t.Line("%s: %s", p.Name, phrase.Progress(p))
		each(t, p.Attention, detail, "tasks", func(card state.Card) { t.Line("  %s (%s)", heading(card.Task), standing(card.Task)) })
		if len(plans) == 1 {
			t.tiers(p.Tiers)
			t.diagnostics(p.Diagnostics, 5)
		} else if len(p.Diagnostics) > 0 {
			t.Line("  %s; see `notch lint`", count(len(p.Diagnostics), "diagnostic"))
		}
	})
}

// Listing shows a line a task. Where that is too long, finished tasks give way first.
func Listing(t *Text, l *state.ListResult, all bool) {
	const most = 60
	tasks, finished := l.Tasks, 0
	if !all && len(tasks) > most {
		if open := slices.DeleteFunc(slices.Clone(tasks), func(task state.Task) bool { return task.Status == state.StatusDone }); len(open) > 0 {
			tasks, finished = open, len(tasks)-len(open)
		}
		tasks = tasks[:min(len(tasks), most)]
	}
	depths := map[state.TaskID]int{}
	for _, task := range tasks {
		if depth, shown := depths[task.Parent]; shown {
			depths[task.ID] = depth + 1
		} else {
			depths[task.ID] = 0
		}
		t.Line("%s%s", strings.Repeat("  ", min(depths[task.ID], 8)), row(task))
	}
	if hidden := len(l.Tasks) - len(tasks); hidden > 0 {
		t.Line("… and %d more, %d of them left out for being done (--all shows them)", hidden, finished)
	}
	t.diagnostics(l.Diagnostics, 5)
}

func row(task state.Task) string {
	mark := " "
	switch task.Status {
	case state.StatusDone:
		mark = "x"
	case state.StatusInProgress, state.StatusNeedsHuman:
		mark = "-"
	case state.StatusBlocked:
		mark = "~"
	case state.StatusPending:
	}
	text := fmt.Sprintf("[%s] %s", mark, heading(task))
	if words := standing(task); words != "pending" && words != "done" {
		text += " (" + strings.TrimPrefix(strings.TrimPrefix(words, "done, "), "pending, ") + ")"
	}
	return text
}

// Waves shows a line a wave.
func Waves(t *Text, w *state.WavesResult) {
	t.diagnostics(w.Diagnostics, 5)
	t.waves(w.Waves)
}

func (t *Text) waves(waves [][]state.TaskID) {
	n := 0
	each(t, waves, 30, "waves", func(wave []state.TaskID) {
		n++
		t.Line("Wave %d: %s", n, names(wave, 20))
	})
	if len(waves) == 0 {
		t.Line("No required task is left to run.")
	}
}

// Dossier shows one task in full.
func Dossier(t *Text, d *state.ShowResult) {
	t.task(d.Task.Task)
	t.worktree(d.Task.Task)
	t.Line("%s:%d", d.File, d.Task.Line)
	t.taskText(d.Text, 12000, "that file")
	if len(d.Subtasks) > 0 {
		t.Line("Subtasks: %s", names(d.Subtasks, 20))
	}
	each(t, d.Verify, 5, "commands", func(command string) { t.Line("Its own check: %s", clip(command, 200)) })
	if d.Waiting != "" {
		t.Line("Not ready: %s.", d.Waiting)
	}
	const most = 12
	if len(d.Events) > most {
		t.Line("… %d earlier events (--json has all)", len(d.Events)-most)
	}
	for _, e := range d.Events[max(0, len(d.Events)-most):] {
		t.Line("%s %s", e.Time.Format("2006-01-02 15:04Z"), phrase.Event(e))
	}
	if setbacks := phrase.Setbacks(d.Task.Effort); setbacks != "" {
		t.Line("Attempt %d, after %s.", d.Task.Attempts, setbacks)
	}
	each(t, d.Rounds, 10, "rounds", func(r state.ReviewRound) { t.Line("Review %d: %s (%s)", r.Number, r.Verdict, r.Record) })
	t.findings(&d.Task.Task)
	t.checks(d.Checks)
	t.waivers(d.Task.Task)
	if d.Task.Log != "" {
		t.Line("Log: %s", d.Task.Log)
	}
}

// Findings shows the warnings of plans that have no error.
func Findings(t *Text, f *state.LintResult) {
	t.diagnostics(f.Diagnostics, 40)
	t.Line("Read %s: no errors, %s.", count(f.Plans, "plan"), count(len(f.Diagnostics), "warning"))
}

// Clearance shows that what is staged may be committed.
func Clearance(t *Text, c *state.CheckResult) {
	if len(c.Plans) == 0 {
		t.Line("What is staged touches no plan.")
	} else {
		t.Line("What is staged keeps the rules of %s.", names(c.Plans, 8))
	}
}
