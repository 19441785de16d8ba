// Package permit owns what an agent of `notch run` may run, whatever its host: the commands that its work needs,
// given the project's toolchains and checks.
package permit

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// Work is what an agent is to do.
type Work struct {
	// Dir is its tree, and Files are the slash paths of the files there.
	Dir   string
	Files []string
	// Edits is whether it may change them.
	Edits bool
	// Checks are the command lines that judge the task, and Allowed those of agents.allow.
	Checks, Allowed []string
}

// Grant is what an agent may run. Each command may be followed by any arguments.
type Grant struct {
	// Commands change nothing, or only what a test run or an install does.
	Commands []string
	// FileCommands change the files that they name, so a host must keep them to the tree.
	FileCommands []string
	// Denied holds the forms of Commands that write elsewhere. A * in them stands for any text.
	Denied []string
	// Caches are the folders outside the tree that its toolchains cannot work without.
	Caches []Cache
}

// For returns what the work needs.
func For(work Work) Grant {
	g := Grant{Denied: []string{"git * --output*"}}
	g.add("ls", "cat", "head", "tail", "wc", "grep", "diff", "pwd", "echo")
	g.add("git diff", "git log", "git show", "git status", "git ls-files", shell.Join("git", "-C", work.Dir, "diff"))
	g.add("notch prime", "notch next", "notch show", "notch lint", "notch search", "notch discoveries", "notch note")
	if work.Edits {
		g.add("notch add")
	}
	checks := parts(work.Checks)
	for _, t := range toolchainsOf(work.Files, checks) {
		g.add(split(t.tests)...)
		g.Caches = append(g.Caches, t.caches...)
		if work.Edits {
			g.add(split(t.changes)...)
			g.Denied = append(g.Denied, split(t.denied)...)
		}
	}
	for _, check := range checks {
		g.add(runnerOf(check), check.Text)
	}
	for _, allowed := range work.Allowed {
		g.add(strings.TrimRight(strings.TrimSpace(allowed), ":* "))
	}
	if work.Edits {
		g.FileCommands = []string{"mkdir", "touch", "cp", "mv", "rm", "rmdir"}
	}
	return g
}

// add grants the commands, except those already covered and those that a host's rule cannot express. notch still runs
// such a check itself.
func (g *Grant) add(commands ...string) {
	for _, command := range commands {
		covers := func(granted string) bool { return strings.HasPrefix(command+" ", granted+" ") }
		if command != "" && !strings.ContainsAny(command, ",()\n") && !slices.ContainsFunc(g.Commands, covers) {
			g.Commands = append(g.Commands, command)
		}
	}
}

// parts splits compound lines, since hosts judge each part alone. A line that bash cannot read has none.
func parts(lines []string) []shell.Command {
	var all []shell.Command
	for _, line := range lines {
		commands, _ := shell.Parse(line)
		all = append(all, commands...)
	}
	return slices.DeleteFunc(all, func(c shell.Command) bool { return len(c.Words) == 0 })
}

// runnerOf returns a check's words up to its test runner, so that the agent can run a single test the same way. It is
// "" if the runner is unknown, since granting an arbitrary prefix could grant a shell.
func runnerOf(check shell.Command) string {
	runners := split("pytest, py.test, unittest, tox, nox, jest, vitest, mocha, ava, tap, playwright, rspec, " +
		"phpunit, pest, ctest, bats, prove, gotestsum, ginkgo, busted")
	for i, word := range check.Words {
		isSubcommand := i == 1 && (word == "test" || word == "--test") && !isShell(check.Words[0])
		if isSubcommand || slices.Contains(runners, path.Base(word)) {
			return strings.Join(append(slices.Clone(check.Env), shell.Join(check.Words[:i+1]...)), " ")
		}
	}
	return ""
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "env", "exec", "command"}, path.Base(program))
}

func split(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(item) != "" {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// Summary lists the commands in few words: neighbours that share a program are given as `go test|vet`.
func (g Grant) Summary() string {
	var groups []string
	last := ""
	for _, command := range g.Commands {
		program, rest, _ := strings.Cut(command, " ")
		simple := rest != "" && !strings.ContainsAny(rest, " |")
		if simple && program == last {
			groups[len(groups)-1] += "|" + rest
			continue
		}
		groups = append(groups, command)
		last = ""
		if simple {
			last = program
		}
	}
	return strings.Join(groups, ", ")
}
