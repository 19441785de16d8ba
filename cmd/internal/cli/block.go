package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

func blockCommand(a *app) *cobra.Command {
	var request state.ReasonRequest
	command := &cobra.Command{
		Use:   "block [TASK]",
		Short: "Set a task aside until it is unblocked",
		Long: `Set a task aside with a BLOCKED comment. Its work is kept. Tasks that declare it as a
dependency wait; those that merely follow it go on.`,
		Example: `  notch block 1.2 --reason "waiting for the API key"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return task.Block(ctx, repo.Core, request)
		}, view.Moved),
	}
	reasonFlag(command, &request.Reason)
	return transition(command, &request.Stage)
}
