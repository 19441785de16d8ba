//go:build unix

package remotes

import (
	"os/exec"
	"syscall"
)

// detach has the command start in a session of its own, and returns what ends it with its children.
func detach(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
