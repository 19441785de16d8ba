//go:build !unix

package remotes

import "os/exec"

// detach returns a function that kills the command. This system has no sessions, so the command's children survive.
func detach(cmd *exec.Cmd) (end func()) { return func() { _ = cmd.Process.Kill() } }
