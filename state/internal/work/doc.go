// Package work owns the commands that move a task through its stages: verify, report, review, commit and log.
// Each takes the task's workspace, runs the checks that are due, and records an event.
package work
