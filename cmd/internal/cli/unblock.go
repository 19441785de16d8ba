package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

func unblockCommand(a *app) *cobra.Command {
	var request state.ReasonRequest
	command := &cobra.Command{
		Use:     "unblock [TASK]",
		Short:   "Let a blocked task be started again",
		Long:    `Clear a task's BLOCKED comment or [~] mark, so that it can be started again.`,
		Example: `  notch unblock 1.2 --reason "the key has arrived"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return task.Unblock(ctx, repo.Core, request)
		}, view.Moved),
	}
	reasonFlag(command, &request.Reason)
	return transition(command, &request.Stage)
}
