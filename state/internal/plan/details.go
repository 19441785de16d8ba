package plan

import "strings"

// Purpose returns why the task exists.
func (t *Task) Purpose() string { return t.value(purposeKey) }

// Leverage returns the existing code that the task should build on.
func (t *Task) Leverage() []string { return splitList(t.value(leverageKey)) }

// Requirements returns the requirements that the task meets.
func (t *Task) Requirements() []string { return splitList(t.value(requirementsKey)) }

// TestFocus returns what the task's tests should concentrate on.
func (t *Task) TestFocus() string { return t.value(testFocusKey) }

// TDDSkip reports whether the task is exempt from writing its tests first.
func (t *Task) TDDSkip() bool { return t.flag(tddSkipKey) }

// PhaseReview reports whether the task reviews its phase, and so runs after it.
func (t *Task) PhaseReview() bool { return t.flag(phaseReviewKey) }

// Architecture reports whether the task says that it changes the architecture.
func (t *Task) Architecture() bool { return t.flag(architectureKey) }

// Role returns the role that the task is meant for.
func (t *Task) Role() string { return t.value(roleKey) }

// ContextFrom returns the tasks whose results the task builds on, as written.
func (t *Task) ContextFrom() []string { return splitList(t.value(contextKey)) }

// Produces returns the files that the task must deliver, as paths from the plan's folder.
func (t *Task) Produces() []string { return splitList(t.value(producesKey)) }

// value returns the task's values for k, one a line.
func (t *Task) value(k key) string {
	var values []string
	for _, f := range t.fields {
		if f.key == k {
			values = append(values, f.value)
		}
	}
	return strings.Join(values, "\n")
}

func (t *Task) flag(k key) bool {
	value := t.value(k)
	return value != "" && opensWith(skipSymbols(value), "true", "yes")
}

// splitList returns the items of a list, less the backticks around each.
func splitList(value string) []string {
	items := splitQuoted(value)
	for i, item := range items {
		if code, rest, ok := cutCodeSpan(item); ok && rest == "" {
			items[i] = code
		}
	}
	return items
}

// splitQuoted splits at commas and line ends that are outside brackets and code spans.
func splitQuoted(value string) []string {
	var items []string
	add := func(item string) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	from, depth := 0, 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '`':
			i += skipCode(value[i:]) - 1
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth = max(0, depth-1)
		case c == '\n' || c == ',' && depth == 0:
			add(value[from:i])
			from, depth = i+1, 0
		}
	}
	add(value[from:])
	return items
}
