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
		Long: `Commit exactly the tree that the review accepted, as the one commit of the task's branch.
Your hooks and signing apply.`,
		Example: `  notch commit 1.2 --as reviewer -m "Parse dates"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
			request.Task = taskArgument(args)
			return repo.Commit(ctx, request)
		}, view.Advanced),
	}
	command.Flags().StringVarP(&request.Message, "message", "m", "",
		"the commit's `MESSAGE`; else commit.task in notch.toml")
	return transition(command, &request.Stage)
}
