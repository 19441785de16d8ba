package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/share"
)

func syncCommand(a *app) *cobra.Command {
	var request share.SyncRequest
	var yield []string
	command := &cobra.Command{
		Use:   "sync",
		Short: "Exchange state and claims with other clones",
		Long: `Fetch, merge and push this branch through the remote that notch.toml names, and give back the
claims of tasks that have left this clone. Where code from both sides meets, the checks run
first. A conflict or a failure leaves the clone as it was. No branch is forced, but that of a
pull request after its merge.`,
		Example: "  notch sync\n  git pull; notch sync --continue",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*share.SyncResult, error) {
			request.Yield = convert[state.TaskID](yield)
			return share.Sync(ctx, repo.Core, request)
		}, view.Sync),
	}
	command.Flags().BoolVar(&request.Continue, "continue", false,
		"settle the state files of a merge, rebase or revert that git has stopped, and conclude it")
	command.Flags().StringSliceVar(&yield, "yield", nil,
		"take the remote's journal of this `TASK` where the two have diverged; this clone's stays in history")
	command.Flags().BoolVar(&request.NoPush, "no-push", false, "only fetch and merge")
	command.MarkFlagsMutuallyExclusive("continue", "yield")
	return command
}
