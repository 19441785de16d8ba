package cli

import (
	"github.com/spf13/cobra"

	"github.com/notch/notch/state"
)

func allFlag(command *cobra.Command, all *bool) {
	command.Flags().BoolVar(all, "all", false, "leave nothing out")
}

func fromFlag(command *cobra.Command, from *string) {
	command.Flags().StringVar(from, "from", "", "read JSON from `FILE`, or with - from standard input")
}

func messageFlag(command *cobra.Command, message *string) {
	command.Flags().StringVarP(message, "message", "m", "", "the `MESSAGE` of the task's commit")
}

// convert gives each name another string type, such as the one that a request has for a flag's words.
func convert[To, From ~string](names []From) []To {
	converted := make([]To, len(names))
	for i, name := range names {
		converted[i] = To(name)
	}
	return converted
}

// taskArgument returns the optional TASK argument.
func taskArgument(args []string) state.TaskID {
	if len(args) == 0 {
		return ""
	}
	return state.TaskID(args[0])
}

// transition gives a command the argument and the flag that every transition takes.
func transition(command *cobra.Command, stage *state.Stage) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().StringVar((*string)(stage), "stage", "",
		"refuse unless the task is at this `STAGE`, so that a retry cannot move it twice")
	return command
}

func reasonFlag(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "why; the `TEXT` goes on record")
}

func keepDirtyFlag(command *cobra.Command, keep *bool) {
	command.Flags().BoolVar(keep, "keep-dirty", false,
		"without worktrees: leave the files that are uncommitted now out of the task")
}

func hereFlags(command *cobra.Command, here *bool, since *string) {
	command.Flags().BoolVar(here, "here", false, "take this checkout's uncommitted changes as the work")
	command.Flags().StringVar(since, "since", "", "with --here, take the commits after `REV` too")
}
