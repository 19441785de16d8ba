package command

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

const (
	// wrappers run a command that is among their arguments.
	wrappers = " env command exec sudo nohup nice time timeout xargs "
	shells   = " sh bash zsh dash ksh "
	// longestScript and deepestScript bound the work of the parser, which recurses.
	longestScript = 16 << 10
	deepestScript = 4
)

// Publishes reports whether a command runs git commit or git push. Those words in an argument are only text.
func Publishes(command string) bool { return scriptPublishes(command, 0) }

func scriptPublishes(script string, depth int) bool {
	if !strings.Contains(script, "git") {
		return false
	}
	if len(script) > longestScript || depth > deepestScript {
		return mentionsPublishing(script)
	}
	commands, err := shell.Parse(script)
	if err != nil {
		return mentionsPublishing(script)
	}
	return slices.ContainsFunc(commands, func(c shell.Command) bool {
		program, args := unwrap(c.Words)
		switch {
		case program == "git":
			return gitPublishes(args)
		case program == "eval":
			return scriptPublishes(strings.Join(args, " "), depth+1)
		case among(shells, program):
			return scriptPublishes(shellScript(args, c.Input), depth+1)
		}
		return false
	})
}

// unwrap returns the program that a command runs, and its arguments. Behind a wrapper it looks only for git or a shell.
func unwrap(words []string) (program string, args []string) {
	for i, word := range words {
		program = path.Base(word)
		if program == "git" || among(shells, program) || i == 0 && !among(wrappers, program) {
			return program, words[i+1:]
		}
	}
	return "", nil
}

// shellScript returns what a shell is given to run: the argument after -c, or else its input.
func shellScript(args []string, input string) string {
	for i := 1; i < len(args); i++ {
		flag := args[i-1]
		if isFlag(flag) && flag[1] != '-' && strings.Contains(flag, "c") {
			return args[i]
		}
	}
	return input
}

// gitPublishes reports whether git's arguments name commit or push as its subcommand.
func gitPublishes(args []string) bool {
	isValue := false
	for _, word := range args {
		if !isValue && !isFlag(word) {
			return word == "commit" || word == "push"
		}
		isValue = among(" -C -c --git-dir --work-tree --namespace ", word)
	}
	return false
}

// mentionsPublishing is the fallback for a script that cannot be parsed. It errs towards true, since a shell still runs
// the lines above a syntax error.
func mentionsPublishing(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()\"'`", r) })
	const maxOptions = 32
	for i, word := range words {
		if path.Base(word) == "git" && gitPublishes(words[i+1:min(i+maxOptions, len(words))]) {
			return true
		}
	}
	return false
}
