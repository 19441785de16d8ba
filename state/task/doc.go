// Package task owns the commands that give a task to somebody, or take it aside or back: start, add, block, release,
// reopen, and a person's answers, such as approve, resolve and waive.
package task
