package state

// HookScope is what the hooks watch over.
type HookScope struct {
	// Root is the checkout that keeps state.
	Root string
	// Patterns match the files of the governed plans.
	Patterns []string
	// Governed is false without a notch.toml, when the hooks let everything pass.
	Governed bool
}

// HookScope returns what the hooks watch over.
func (r *Repo) HookScope() HookScope {
	return HookScope{Root: r.home.Root, Patterns: r.patterns(), Governed: r.hasConfig}
}
