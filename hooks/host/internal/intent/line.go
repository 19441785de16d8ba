package intent

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// mostShells bounds how deep a line that hands text to another shell is followed.
const mostShells = 4

// ofLine reads a line of bash. It sees what is written there, and not what a variable, a script or an alias holds.
func ofLine(line, dir string, depth int) ([]Intent, error) {
	commands, err := shell.Parse(line)
	if err != nil {
		return nil, fmt.Errorf("the command cannot be read as bash: %w", err)
	}
	var intents []Intent
	for _, parsed := range commands {
		c := unwrap(parsed, shell.Resolve(dir, parsed.Dir))
		intents = append(intents, c.redirections()...)
		switch c.program {
		case "notch":
			intents = append(intents, c.notch()...)
		case "git":
			intents = append(intents, c.git()...)
		case "apply_patch":
			intents = append(intents, ofPatch(c.Input+strings.Join(c.args, "\n"), c.dir)...)
		case "sh", "bash", "zsh", "dash", "eval":
			if depth < mostShells {
				inner, _ := ofLine(c.script(), c.dir, depth+1) // the rest of the line is still judged
				intents = append(intents, inner...)
			}
		default:
			intents = append(intents, c.writes()...)
		}
	}
	return intents, nil
}

// command is a simple command, less the programs that only start another.
type command struct {
	shell.Command
	program string
	args    []string
	dir     string
}

func unwrap(parsed shell.Command, dir string) command {
	c := command{Command: parsed, dir: dir}
	wrapped := false
	for i, word := range parsed.Words {
		switch name := strings.TrimSuffix(path.Base(word), ".exe"); {
		case oneOf("env", "command", "exec", "sudo", "nohup", "nice", "time", "timeout", "xargs")(name):
			wrapped = true
		case wrapped && strings.Contains(word, "="):
			c.Env = append(c.Env, word)
		case wrapped && strings.IndexAny(word, "-0123456789") == 0: // the wrapper's own flag, or its number
		case wrapped && takesWord(parsed.Words[i-1]):
		default:
			c.program, c.args = name, parsed.Words[i+1:]
			return c
		}
	}
	return c
}

// takesWord reports whether a wrapper's flag is followed by a value, as in `sudo -u root` and `env -u NAME`.
func takesWord(flag string) bool {
	return oneOf("-u", "--user", "--unset", "-g", "--group", "--signal", "-I")(flag)
}

// script returns the text that a shell is given to run.
func (c command) script() string {
	if c.program == "eval" {
		return strings.Join(c.args, " ")
	}
	for i, arg := range c.args[:max(len(c.args)-1, 0)] {
		if hasShortFlag(arg, 'c', "") {
			return c.args[i+1]
		}
	}
	return c.Input
}

// hasShortFlag reports whether a cluster such as -an has the letter, ahead of any that takes the rest as its value.
func hasShortFlag(arg string, letter rune, valued string) bool {
	if !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--") {
		return false
	}
	at := strings.IndexAny(arg, string(letter)+valued)
	return at > 0 && rune(arg[at]) == letter
}

// split sorts arguments into flags and operands. A flag that takes a value comes as FLAG=VALUE.
func split(args []string, takesValue func(flag string) bool) (flags, operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case !strings.HasPrefix(arg, "-") || arg == "-":
			operands = append(operands, arg)
		case takesValue(arg) && i+1 < len(args):
			i++
			flags = append(flags, arg+"="+args[i])
		default:
			flags = append(flags, arg)
		}
	}
	return flags, operands
}

func oneOf(words ...string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}
