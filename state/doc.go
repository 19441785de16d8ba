// Package state owns a repository's plans and their progress. It has one method
// a command. Reading methods take no lock and start no process; every other one
// goes through a single write path that locks, loads, decides and writes.
//
// A method X takes an XRequest where it has options, and returns an XResult, or a [Transition] where it moves one task.
// A result's JSON is the command's. Every error that a method returns is an [*Error].
//
// Structs gain fields over time, so write them with field names.
//
// # The source
//
// A command has the file of its name, which opens with its request, its result and its method.
// Its other parts have that name as a prefix: verify.go, then verify_evidence.go and verify_checks.go.
// The commands share these families, each built on those above it:
//
//	repo*         the checkouts, notch.toml, the locks, and choosing a plan
//	ledger*       one plan as it stood at one moment: its text, its order and its journals
//	site*         what one machine alone has of a task: its worktree and its setup
//	remote*       claims and handovers among clones
//	transaction*  the write path; write* are its writes, and statecommit.go its commit
//	workspace*    a task in flight and its working files; inhome.go, one without a worktree
//
// The types of the replies are in reply.go, error.go, transition.go and task*.
// The rules themselves are pure, in internal/flow and internal/invariant.
package state
