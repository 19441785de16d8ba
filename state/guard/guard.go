// Package guard owns judging a change before it is committed: an edit before it is made (CheckEdit), what is staged
// (Check) and a branch's move (CheckMoves). Comments name a rule by its number as an invariant.Rule.
package guard

import "github.com/notch/notch/state/internal/repo"

// HookScope is what the hooks watch over.
type HookScope struct {
	// Root is the checkout that keeps state.
	Root string
	// Patterns match the files of the governed plans.
	Patterns []string
	// Governed is false without a notch.toml, when the hooks let everything pass.
	Governed bool
	// WorktreeDir is the slash path of tasks' worktrees, or "" if notch.toml cannot be read.
	WorktreeDir string
}

// Scope returns what the hooks watch over.
func Scope(r *repo.Repo) HookScope {
	scope := HookScope{Root: r.Home.Root, Patterns: r.Patterns(), Governed: r.HasConfig}
	if r.Config != nil {
		scope.WorktreeDir = r.Config.For("").WorktreeDir
	}
	return scope
}
