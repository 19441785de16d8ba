package intent

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// notch refuses the notch commands that only a person may run.
func (c command) notch() []Intent {
	flags, operands := split(c.args, oneOf("-C", "--directory", "--plan", "--as", "--reason"))
	if len(operands) == 0 || slices.ContainsFunc(flags, oneOf("-h", "--help")) {
		return nil
	}
	name := operands[0]
	// The value is ignored, since there are many ways to spell true: --accept=1, --accept=T.
	has := func(wanted string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			return flag == wanted || strings.HasPrefix(flag, wanted+"=")
		})
	}
	switch {
	case oneOf("approve", "waive", "resolve", "reset", "adopt")(name):
	case name == "gate" && has("--accept"):
		name = "gate --accept"
	case name == "start" && has("--take-over"):
		name = "start --take-over"
	case name == "done" && has("--manual"):
		name = "done --manual"
	case oneOf("sync", "pr")(name) && has("--yield"):
		name += " --yield"
	case name == "hooks" && slices.Contains(operands, "uninstall"):
		name = "hooks uninstall"
	default:
		return nil
	}
	return []Intent{{Path: movedTo(c.dir, flags), Refusal: &state.Error{
		Exit: state.ExitRefused, Code: errcode.ForAPerson,
		Message: "`notch " + name + "` is a person's decision, so an agent does not run it",
		Fix:     "say why it is needed, and ask a person to run it in their own terminal",
	}}}
}

// git refuses the ways to skip git's hooks.
func (c command) git() []Intent {
	own := oneOf("-C", "-c", "--git-dir", "--work-tree", "--namespace")
	at := 0
	for ; at < len(c.args) && strings.HasPrefix(c.args[at], "-"); at++ {
		if own(c.args[at]) {
			at++
		}
	}
	runsHooks := oneOf("commit", "merge", "pull", "rebase", "cherry-pick", "revert", "am", "push")
	if at >= len(c.args) || !runsHooks(c.args[at]) {
		return nil
	}
	global, _ := split(c.args[:at], own)
	flags, _ := split(c.args[at+1:], func(flag string) bool {
		return oneOf("--message", "--file", "--author", "--trailer")(flag) ||
			strings.HasSuffix(flag, "m") && hasShortFlag(flag, 'm', commitValues) && strings.Count(flag, "m") == 1
	})
	skips := slices.ContainsFunc(flags, func(flag string) bool {
		// git takes any prefix that is not also one of --no-verbose.
		return oneOf("--no-verify", "--no-verif", "--no-veri")(flag) ||
			c.args[at] == "commit" && hasShortFlag(flag, 'n', commitValues)
	})
	movesHooks := slices.ContainsFunc(global, func(flag string) bool {
		flag = strings.ToLower(flag)
		return strings.HasPrefix(flag, "-c=core.hookspath=") || strings.HasPrefix(flag, "-c=hook.")
	})
	if !skips && !movesHooks && !slices.ContainsFunc(c.Env, oneOf("HUSKY=0", "LEFTHOOK=0", "LEFTHOOK=false")) {
		return nil
	}
	return []Intent{{Path: movedTo(c.dir, global), Refusal: &state.Error{
		Exit: state.ExitRefused, Code: errcode.SkipsHooks,
		Message: "this command skips git's hooks, which guard the plan",
		Fix:     "run it with the hooks on, and put right what they name; if that cannot be done, ask a person",
	}}}
}

// commitValues are the short flags of `git commit` that take a value.
const commitValues = "mFCctuS"

// movedTo returns the folder that -C flags lead to. One that needs expanding is ignored.
func movedTo(dir string, flags []string) string {
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if (name == "-C" || name == "--directory") && !strings.ContainsAny(value, "$`~") {
			dir = shell.Resolve(dir, value)
		}
	}
	return dir
}
