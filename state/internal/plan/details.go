package plan

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/plan/field"
)

// Leverage returns the existing code that the task should build on.
func (t *Task) Leverage() []string { return field.SplitList(t.value(field.LeverageKey)) }

// Requirements returns the requirements that the task meets.
func (t *Task) Requirements() []string { return field.SplitList(t.value(field.RequirementsKey)) }

// TestFocus returns what the task's tests should concentrate on.
func (t *Task) TestFocus() string { return t.value(field.TestFocusKey) }

// TDDSkip reports whether the task is exempt from writing its tests first.
func (t *Task) TDDSkip() bool { return t.flag(field.TddSkipKey) }

// PhaseReview reports whether the task reviews its phase, and so runs after it.
func (t *Task) PhaseReview() bool { return t.flag(field.PhaseReviewKey) }

// Architecture reports whether the task says that it changes the architecture.
func (t *Task) Architecture() bool { return t.flag(field.ArchitectureKey) }

// Manual reports whether the task, or one that it is part of, is for a person to do and sign off.
// Conductor ends each phase with such a task.
func (t *Task) Manual() bool {
	return t != nil && (t.flag(field.ManualKey) || t.Parent.Manual() ||
		strings.HasPrefix(t.Title, "Conductor - User Manual Verification"))
}

// Role returns the role that the task is meant for.
func (t *Task) Role() string { return t.value(field.RoleKey) }

// ContextFrom returns the tasks whose results the task builds on, as written.
func (t *Task) ContextFrom() []string { return field.SplitList(t.value(field.ContextKey)) }

// Produces returns the files that the task must deliver, as paths from the plan's folder.
func (t *Task) Produces() []string { return field.SplitList(t.value(field.ProducesKey)) }

// value returns the task's values for k, one a line.
func (t *Task) value(k field.Key) string {
	var values []string
	for _, f := range t.fields {
		if f.Key == k {
			values = append(values, f.Value)
		}
	}
	return strings.Join(values, "\n")
}

func (t *Task) flag(k field.Key) bool { return field.IsTrue(t.value(k)) }

// Declares reports whether the slash path is one of the task's files, lies in
// one of its folders or matches one of its globs.
func (t *Task) Declares(path string) bool {
	for _, file := range t.Files {
		if rest, ok := strings.CutPrefix(path, strings.TrimSuffix(file, "/")); ok && (rest == "" || rest[0] == '/') {
			return true
		}
		if !strings.ContainsAny(file, "*{") {
			continue
		}
		// Brackets name route folders, as in "app/[id]/*.tsx", far more often than character classes.
		glob := strings.ReplaceAll(file, "[", `\[`)
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		if ok, _ := doublestar.Match(glob, path); ok { // a malformed glob matches nothing
			return true
		}
	}
	return false
}

// Prompt returns the task's prompt; a missing part is empty. Answers that AddAnswer wrote come last in its
// Restrictions, unescaped.
func (t *Task) Prompt() Prompt {
	p, _ := field.SplitPrompt(t.value(field.PromptKey))
	p.Text = field.UnescapeAnswers(p.Text)
	p.Restrictions = field.UnescapeAnswers(p.Restrictions)
	return p
}

// FilesText returns the task's list of files as it is written.
func (t *Task) FilesText() string { return t.value(field.FilesKey) }

// DependencyLine returns the first line that names dependencies of the task, which must have such a line.
func (t *Task) DependencyLine() int {
	return t.fields[slices.IndexFunc(t.fields, field.Field.NamesDependencies)].Line + 1
}
