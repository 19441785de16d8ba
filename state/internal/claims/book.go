// Package claims owns who holds which task of a shared plan: this clone's notes, and the refs on the remote.
package claims

import "github.com/notch/notch/state/internal/plan"

// Book is what a clone knows, offline, of who holds a shared plan's tasks.
type Book struct {
	Held map[plan.ID]*Held
	Seen map[string]Seen
}

// PlanStepID takes the place of a task ID in a claim for work on the whole plan.
const PlanStepID plan.ID = "_plan"
