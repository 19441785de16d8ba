package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

func releaseCommand(a *app) *cobra.Command {
	var request state.ReasonRequest
	command := &cobra.Command{
		Use:     "release [TASK]",
		Short:   "Give up a claim",
		Long:    `Give up the claim on a task, so that anyone can start it. Its work and history are kept.`,
		Example: `  notch release 1.2 --reason "out of context"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return task.Release(ctx, repo.Core, request)
		}, view.Moved),
	}
	reasonFlag(command, &request.Reason)
	return transition(command, &request.Stage)
}
