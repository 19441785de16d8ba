//go:build !linux

package caller

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
)

// process returns a process's arguments and its parent, or nothing when it cannot be seen.
// ps does not show where an argument with spaces ends, so each word counts as one.
func process(ctx context.Context, pid int) (args []string, parent int) {
	out, _ := exec.CommandContext(ctx, "ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
	words := strings.Fields(string(out))
	if len(words) == 0 {
		return nil, 0
	}
	parent, _ = strconv.Atoi(words[0])
	return words[1:], parent
}
