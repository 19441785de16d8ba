package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/gate"
)

const titleWidth = 100

func heading(task state.Task) string {
	return string(task.ID) + " " + prose.Clip(task.Title, titleWidth)
}

// statusText says in a few words where a task is.
func statusText(task state.Task) string {
	parts := []string{phrase.Words(task.Status)}
	if task.Stage != "" {
		parts = append(parts, "stage "+string(task.Stage))
	}
	switch {
	case task.Elsewhere:
		parts = append(parts, "held by "+prose.Clip(task.Holder, 40)+" in another clone")
	case task.Holder != "":
		parts = append(parts, "held by "+prose.Clip(task.Holder, 40))
	case task.Status == state.StatusInProgress:
		parts = append(parts, "held by nobody")
	}
	if proof := phrase.Proof(task); proof != "" {
		parts = append(parts, proof)
	}
	if task.Manual && task.Status != state.StatusDone {
		parts = append(parts, "for a person")
	}
	if task.Optional {
		parts = append(parts, "optional")
	}
	if task.Reason != "" {
		return strings.Join(parts, ", ") + ": " + prose.Clip(task.Reason, 200)
	}
	return strings.Join(parts, ", ")
}

func (t *Text) task(task state.Task) { t.Line("%s (%s)", heading(task), statusText(task)) }

func (t *Text) worktree(task state.Task) {
	if task.WorktreeLost {
		t.Line("  Its worktree is missing from %s; `notch start %s` restores it.", task.Worktree, task.ID)
	} else if task.Worktree != "" {
		t.Line("  Worktree: %s", task.Worktree)
	}
}

// waivers shows what a task did not have to pass, because a person waived it or its checks were changed.
func (t *Text) waivers(task state.Task) {
	each(t, task.Dropped, 5, "checks", func(command string) {
		t.Line("This check failed, and was then changed or removed: %s", prose.Clip(command, 200))
	})
	if task.SignOff != nil {
		t.Line("Signed off by %s: %s", task.SignOff.Actor, prose.Clip(task.SignOff.Reason, 200))
	}
	for _, waiver := range task.Waivers {
		t.Line("Waived %s, by %s: %s", waiver.Gate, waiver.Actor, prose.Clip(waiver.Reason, 200))
	}
}

// testLists shows a task's witnesses and its other lists of tests, a line for each.
func (t *Text) testLists(task state.Task, most int) {
	for _, list := range phrase.TestLists(task.NamedTests, most) {
		t.Line("%s: %s", list.Title, list.Text)
	}
}

func (t *Text) checks(checks []state.Check) {
	for _, c := range checks {
		took := (time.Duration(c.Millis) * time.Millisecond).Round(10 * time.Millisecond).String()
		switch {
		case c.Reused && c.Name == "setup":
			took = "its install is reused"
		case c.Reused:
			took = "already run on this tree"
		}
		if c.Tests != nil {
			took = fmt.Sprintf("%s; %s", c.Tests, took)
		}
		if c.Detail != "" {
			took = prose.Clip(c.Detail, 1000) + "; " + took
		}
		t.Line("%s %s: %s (%s)", c.Name, phrase.Outcome(c), prose.Clip(shell.OneLine(c.Command), 200), took)
		if c.Lacks != "" {
			t.Line("  Its output must hold %q, and does not.", prose.Clip(c.Lacks, 200))
		}
		if len(c.Failing) > 0 {
			t.Line("  Failing: %s", prose.List(c.Failing, 20))
		}
		if c.Tail != "" {
			t.quote(c.Tail)
		}
		if c.Output != "" {
			t.Line("Whole output: %s", c.Output)
		}
	}
}

func (t *Text) diff(d *state.Diff) {
	if d == nil {
		return
	}
	t.Line("%s changed, +%d -%d.", phrase.Count(len(d.Files), "file"), d.Added, d.Removed)
	if len(d.Undeclared) > 0 {
		t.Line("Changed but not declared: %s", prose.List(d.Undeclared, 8))
	}
	if len(d.Untouched) > 0 {
		t.Line("Declared but not changed: %s", prose.List(d.Untouched, 8))
	}
}

// diagnostics shows errors before warnings.
func (t *Text) diagnostics(all []state.Diagnostic, most int) {
	each(t, phrase.ErrorsFirst(all), most, "diagnostics", func(d state.Diagnostic) {
		t.Line("%s:%d: %s: %s", d.File, d.Line, d.Severity, prose.Clip(d.Message, 400))
	})
}

// taskText shows a task's own lines, up to that many characters.
func (t *Text) taskText(text string, most int, whole string) {
	shown := prose.Clip(text, most)
	t.quote(shown)
	if shown != text {
		t.Line("  (cut short; the rest is in %s)", whole)
	}
}

func (t *Text) steps(steps []state.GateStep) {
	for _, step := range steps {
		t.Line("%s %s: %s", step.Result, step.Name, prose.Clip(step.Detail, 300))
	}
}

func (t *Text) findings(task *state.Task) {
	if task == nil {
		return
	}
	each(t, task.Findings, 10, "findings", func(f state.Finding) {
		t.Line("Open finding [%s] %s", f.Grade, strings.TrimSpace(phrase.Location(f)+" "+prose.Clip(f.Issue, 300)))
	})
}

func (t *Text) verdict(verdict state.Verdict, score *float64, record string) {
	if score != nil {
		t.Line("Verdict: %s, at %v%%", verdict, *score)
	} else if verdict != "" {
		t.Line("Verdict: %s", verdict)
	}
	if record != "" {
		t.Line("Wrote %s", record)
	}
}

func (t *Text) wave(wave *state.WaveSummary) {
	if wave == nil {
		return
	}
	t.Line("Wave %d has ended. Succeeded: %s.", wave.Number, cmp.Or(prose.List(wave.Succeeded, 20), "none"))
	each(t, wave.Failed, 10, "tasks", func(failed state.Task) {
		t.Line("  Failed: %s: %s", failed.ID, prose.Clip(failed.Reason, 200))
	})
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
	if words := statusText(task); words != "pending" && words != "done" {
		text += " (" + strings.TrimPrefix(strings.TrimPrefix(words, "done, "), "pending, ") + ")"
	}
	return text
}

func (t *Text) summary(s *gate.PlanSummary) {
	if s != nil {
		t.Line("%s done (%s), after %s.",
			phrase.Count(s.Tasks, "task"), phrase.Proofs(s.ProofCounts), phrase.Count(s.Reviews, "review"))
		t.Line("%s changed: %s", phrase.Count(len(s.Files), "file"), cmp.Or(prose.List(s.Files, 20), "none"))
	}
}
