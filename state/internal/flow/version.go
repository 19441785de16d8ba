package flow

// RulesVersion numbers the rules of the engine: what a line of a journal may hold, and what follows from it.
//
// Every event carries the version of the notch that wrote it, and no notch reads a journal that has a newer one.
// A task keeps the version under which its work began, whoever writes its later events. So a rule that changes asks
// Task.Rules, and gives the old answer for the old versions for ever.
type RulesVersion int

// The versions of the rules.
const (
	// FirstRules knows a check by its exit status and its counts, and lands a task by a merge.
	FirstRules RulesVersion = 1
	// ProofRules compares tests by name, and lands a task in one commit.
	ProofRules RulesVersion = 2
	// CurrentRules is the version that this build writes, and the newest that it reads.
	CurrentRules = ProofRules
)
