//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// RedrawSignals returns a channel that receives when the window is resized, and when a stopped process resumes.
func RedrawSignals() <-chan os.Signal {
	disturbed := make(chan os.Signal, 1)
	signal.Notify(disturbed, syscall.SIGWINCH, syscall.SIGCONT)
	return disturbed
}

// inForeground reports whether the file is a terminal that this process may read without being stopped.
func inForeground(file *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}

// stopJob does what Ctrl-Z does in a terminal that is not raw.
func stopJob() { _ = syscall.Kill(0, syscall.SIGTSTP) }
