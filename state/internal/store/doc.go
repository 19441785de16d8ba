// Package store owns the reading of one plan, as a [Snapshot], and the one path by which its state is written, a
// [Transaction]. A command has package lookup choose and load a plan. To change it, the command calls
// [Snapshot.Transact], which locks, loads again, decides, writes and commits.
//
// Events go to a journal that is held under the git directory (held.go), and enter the plan's folder with a commit:
// one of state alone (commit.go), or the task's own (landing.go).
//
// Writes reach the disk in the order in which they were queued. Every transition must queue them so that a box turns
// [-] before the task's first event, and leaves [-] after its last. A command that is killed between any two writes
// then leaves a state that the same command can finish.
package store
