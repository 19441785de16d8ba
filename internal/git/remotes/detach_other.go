//go:build !unix

package remotes

import "os/exec"

// detach returns what ends the command. There are no sessions here, so its children are left.
func detach(cmd *exec.Cmd) (end func()) { return func() { _ = cmd.Process.Kill() } }
