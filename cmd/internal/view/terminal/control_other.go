//go:build !unix

package terminal

import "os"

// RedrawSignals returns a channel that never receives.
// This system has no signal for a new window size, so the next change picks it up.
func RedrawSignals() <-chan os.Signal { return nil }

// inForeground is false, so the keyboard stays the console's.
func inForeground(*os.File) bool { return false }

func stopJob() {}
