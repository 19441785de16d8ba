package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func doneCommand(a *app) *cobra.Command {
	var request state.DoneRequest
	command := &cobra.Command{
		Use:   "done [TASK...]",
		Short: "Land a verified task and tick its box",
		Long: `Give home one commit with a verified task's code, tick, journal and log, through your git hooks.
If home has moved, the task is rebased and checked again first. After an interruption, run it again.
With --here it starts, verifies and lands at once what you have done in this checkout, for one task
or several, if the workflow has no review.
With --manual a person signs off a task that no check can show, and no code lands.`,
		Example: `  notch done 1.2 --summary "Add the parser and its tests"
  notch done 1 2 --here --since HEAD~2
  notch done 3 --manual --reason "Signed on paper"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			if len(args) > 1 {
				request.With = convert[state.TaskID](args[1:])
			}
			return repo.Done(ctx, request)
		}, view.Done),
	}
	command.Flags().StringVar(&request.Summary, "summary", "", "what was done; the `TEXT` opens the implementation log")
	messageFlag(command, &request.Message)
	command.Flags().StringVar(&request.Onto, "onto", "", "move the task to `BRANCH`, which you have switched to")
	command.Flags().BoolVar(&request.Manual, "manual", false, "sign the task off with no check (for a person)")
	command.Flags().StringVar(&request.Reason, "reason", "", "with --manual, the `TEXT` that goes on record")
	hereFlags(command, &request.Here, &request.Since)
	transition(command, &request.Stage)
	command.Args = cobra.ArbitraryArgs
	return command
}
