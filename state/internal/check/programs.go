package check

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Programs returns the programs that a command plainly looks for on PATH. It reads no further than
// it can without being a shell: it stops at a quote, an expansion, a comment or a change of PATH.
func Programs(command string) []string {
	if i := strings.IndexAny(command, "'\"`$\\(){}<>#"); i >= 0 {
		command = command[:strings.LastIndexAny(command[:i], " \t\n;&|")+1]
	}
	var programs []string
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.Fields(part)
		needsShell := len(words) > 0 && slices.Contains([]string{".", "source", "eval", "case"}, words[0])
		if needsShell || strings.Contains(part, "PATH=") {
			break
		}
		i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
		// A path may be one that setup makes.
		if i >= 0 && !strings.Contains(words[i], "/") {
			programs = append(programs, words[i])
		}
	}
	return programs
}

// Absent returns those of the programs that bash cannot find. It runs none of them, and fails only without bash.
func Absent(ctx context.Context, programs []string) ([]string, error) {
	const script = `for name; do type -t -- "$name" >/dev/null || echo "$name"; done`
	out, err := exec.CommandContext(ctx, "bash", append([]string{"-c", script, "bash"}, programs...)...).Output()
	return strings.Fields(string(out)), err
}
