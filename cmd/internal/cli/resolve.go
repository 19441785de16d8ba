package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/decision"
)

func resolveCommand(a *app) *cobra.Command {
	var request decision.ResolveRequest
	command := &cobra.Command{
		Use:   "resolve [TASK]",
		Short: "Answer a task that needs a person",
		Long: `Answer a task that a limit or a review has stopped. resume grants one more attempt. revise adds
the reason to the Restrictions of its prompt and sends it to rework. skip blocks the task, and
abort the whole plan, until the task is unblocked. To change the design, use reset.`,
		Example: `  notch resolve 1.2 --action revise --reason "leave last_login out; the design has none"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return decision.Resolve(ctx, repo.Core, request)
		}, view.Moved),
	}
	command.Flags().StringVar((*string)(&request.Action), "action", "", "the `ACTION`: resume, revise, skip or abort")
	reasonFlag(command, &request.Reason)
	return transition(command, &request.Stage)
}
