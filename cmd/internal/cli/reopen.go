package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

func reopenCommand(a *app) *cobra.Command {
	var request task.ReopenRequest
	command := &cobra.Command{
		Use:   "reopen [TASK]",
		Short: "Send a task back to be worked on again",
		Long: `Open a task's box again and void its evidence. Its code and logs stay, and the
tasks that depend on it stay done. With --revert one commit also takes its code out,
and keeps its journal and your uncommitted edits.`,
		Example: `  notch reopen 1.2 --reason "it fails on empty input"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return task.Reopen(ctx, repo.Core, request)
		}, view.Moved),
	}
	reasonFlag(command, &request.Reason)
	command.Flags().BoolVar(&request.Revert, "revert", false, "also undo the task's code, so that it starts afresh")
	keepDirtyFlag(command, &request.KeepDirty)
	return transition(command, &request.Stage)
}
