// Package caller finds out, from inside a hook, which git command is running it.
package caller

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Caller is the git command whose hook this process runs in.
type Caller struct {
	Command string // such as "commit"; empty when there is none
	Args    []string
}

// Find looks through the parent processes, since git tells a hook neither its command nor its options.
func Find(ctx context.Context) Caller {
	// git sets this for every hook, and a hook manager puts a few processes in between.
	const mostBetween = 8
	pid := os.Getppid()
	for i := 0; i < mostBetween && pid > 1 && os.Getenv("GIT_EXEC_PATH") != ""; i++ {
		var args []string
		args, pid = process(ctx, pid)
		if caller, isGit := parseCaller(args); isGit {
			return caller
		}
	}
	return Caller{}
}

func parseCaller(args []string) (Caller, bool) {
	if len(args) == 0 {
		return Caller{}, false
	}
	program := filepath.Base(args[0])
	if command, dashed := strings.CutPrefix(program, "git-"); dashed {
		return Caller{Command: command, Args: args[1:]}, true
	}
	takesValue := []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}
	for i := 1; program == "git" && i < len(args); i++ {
		if slices.Contains(takesValue, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return Caller{Command: args[i], Args: args[i+1:]}, true
		}
	}
	return Caller{}, false
}

// Amends reports whether the command is `git commit --amend`, however it is spelled.
func (c Caller) Amends() bool {
	takesValue := []string{
		"--message", "--file", "--reuse-message", "--reedit-message", "--template", "--author", "--date",
		"--cleanup", "--fixup", "--squash", "--trailer", "--pathspec-from-file",
	}
	amends := false
	for i := 0; c.Command == "commit" && i < len(c.Args) && c.Args[i] != "--"; i++ {
		arg := c.Args[i]
		abbreviates := func(option string) bool { return strings.HasPrefix(option, arg) }
		switch {
		case !strings.HasPrefix(arg, "--"):
			// The first letter that takes a value takes the rest of the word, or else the next word.
			at := strings.IndexAny(arg, "mFCctSu")
			if strings.HasPrefix(arg, "-") && at == len(arg)-1 && !strings.ContainsAny(arg, "Su") {
				i++
			}
		case abbreviates("--amend"):
			amends = true
		case abbreviates("--no-amend"):
			amends = false
		case slices.ContainsFunc(takesValue, abbreviates):
			i++
		}
	}
	return amends
}

// Imports reports whether the command brings in or replays commits that were made earlier.
func (c Caller) Imports() bool {
	// Only GIT_REFLOG_ACTION shows that a merge was started by a pull.
	action, _, _ := strings.Cut(os.Getenv("GIT_REFLOG_ACTION"), " ")
	return action == "pull" || slices.Contains([]string{"fetch", "pull", "receive-pack", "rebase"}, c.Command)
}
