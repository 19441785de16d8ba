package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func commitCommand(a *app) *cobra.Command {
	var request state.CommitRequest
	command := &cobra.Command{
		Use:   "commit [TASK]",
		Short: "Commit a task's reviewed tree",
		Long: `Commit exactly the tree that the review accepted, with your hooks and signing, and go on to
the log and the landing. An accepted review does all this itself, unless a step is refused.`,
		Example: `  notch commit 1.2 --as reviewer -m "Parse dates"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return repo.Commit(ctx, request)
		}, view.Advanced),
	}
	messageFlag(command, &request.Message)
	return transition(command, &request.Stage)
}
