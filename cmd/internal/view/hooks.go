package view

import (
	"strings"

	"github.com/notch/notch/hooks"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/guard"
)

// HooksInspected is the result of `hooks status`.
type HooksInspected struct {
	state.Reply
	*hooks.Status
}

// HooksInstalled is the result of `hooks install`.
type HooksInstalled struct {
	state.Reply
	*hooks.InstallResult
}

// HooksRemoved is the result of `hooks uninstall`.
type HooksRemoved struct {
	state.Reply
	*hooks.UninstallResult
}

// AfterHooks returns the command that follows from the hooks' status.
func AfterHooks(status *hooks.Status, scope guard.HookScope) state.Reply {
	switch {
	case len(status.Problems) == 0 && !scope.Governed:
		return state.Reply{
			Notes: []string{"There is no notch.toml, so the hooks pass every commit."},
			Next:  []string{"notch init"},
		}
	case len(status.Problems) == 0:
		return state.Reply{Next: []string{"notch next"}}
	case len(status.Problems[0].Lines) > 0:
		return state.Reply{Next: []string{"notch hooks status"}}
	}
	return state.Reply{Next: []string{status.Problems[0].Fix}}
}

// HooksStatus shows which hooks run, and why the others do not.
func HooksStatus(t *Text, r *HooksInspected) {
	t.hookStatus(r.Status, r.Next[0])
	if r.On && !r.Strict {
		t.Line("--no-verify skips them; `notch hooks install --strict` stops that too.")
	}
}

// HooksInstall shows the hooks, and what became of the user's own.
func HooksInstall(t *Text, r *HooksInstalled) {
	t.hookStatus(r.Status, r.Next[0])
	t.notes(r.Changes)
}

// HooksUninstall shows what was taken out, and what was not.
func HooksUninstall(t *Text, r *HooksRemoved) {
	if len(r.Files) == 0 {
		t.Line("Found no hook that notch installed.")
	}
	for _, file := range r.Files {
		t.Line("Took notch out of %s", file)
	}
	t.notes(r.Left)
}

// hookStatus leaves out a fix that the reply ends in anyway.
func (t *Text) hookStatus(status *hooks.Status, next string) {
	var on []hooks.Name
	for _, hook := range status.Hooks {
		if hook.On {
			on = append(on, hook.Name)
		}
	}
	beside := ""
	if status.Manager != "" {
		beside = ", with " + string(status.Manager)
	}
	if len(on) > 0 {
		t.Line("Hooks on%s: %s", beside, prose.List(on, len(on)))
	}
	for _, problem := range status.Problems {
		t.Line("%s.", problem.Message)
		if problem.Fix != next {
			t.Line("To put that right: %s", problem.Fix)
		}
		t.quote(strings.Join(problem.Lines, "\n"))
	}
}
