// Package background owns running independent calls concurrently.
package background

import "sync"

// Start starts a read-only call, and returns a function that waits for its
// result. Most of a command's time is git starting up, so independent calls overlap.
func Start[T any](call func() (T, error)) func() (T, error) {
	result := sync.OnceValues(call)
	go func() { _, _ = result() }()
	return result
}
