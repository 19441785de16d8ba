// Package policy answers what a plan allows at one moment: which tasks are ready, what may start, what needs a person's
// approval, and what the final gate asks. Each answer is a function of a store.Snapshot, and nothing here writes.
package policy
