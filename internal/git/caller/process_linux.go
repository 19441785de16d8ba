package caller

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// process returns a process's arguments and its parent, or nothing when it cannot be seen.
func process(_ context.Context, pid int) (args []string, parent int) {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return strings.Split(strings.TrimSuffix(string(command), "\x00"), "\x00"), parent
}
