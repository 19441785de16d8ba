//go:build unix

package remotes

import (
	"os/exec"
	"syscall"
)

// detach makes the command start in a session of its own, and returns a function that ends it and its children.
func detach(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
