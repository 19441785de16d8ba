package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/pr"
)

func prCommand(a *app) *cobra.Command {
	var request pr.Request
	var yield []string
	command := &cobra.Command{
		Use:   "pr",
		Short: "Push the branch, and open or update its pull request",
		Long: `Bring the base into this branch, push the commit that the checks have passed on, and show the
proof in its pull request, which is a draft while the plan is open. On the default branch, the
unpushed work first moves to notch/PLAN. After a merge, what is left moves onto the new base.
It uses gh, glab or pr.command, and is safe to repeat.`,
		Example: "  notch pr\n  notch pr --base release --dry-run",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*pr.Result, error) {
			request.Yield = convert[state.TaskID](yield)
			return pr.Run(ctx, repo.Core, request)
		}, view.PR),
	}
	flags := command.Flags()
	flags.StringVar(&request.Base, "base", "",
		"the `BRANCH` to merge into, or REMOTE/BRANCH from a fork; else the last one, or the remote's default")
	flags.StringVar(&request.Remote, "remote", "", "the `NAME` of the remote to push to; else notch.toml's, or origin")
	flags.BoolVar(&request.Draft, "draft", false, "make it a draft, even if the plan is complete")
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would happen, and change nothing")
	flags.StringSliceVar(&yield, "yield", nil, "as for sync: take the remote's journal of this `TASK`")
	return command
}
