// Package task owns the commands that add a task, give it to somebody, or take it aside or back: add, start, block,
// release and reopen.
package task
