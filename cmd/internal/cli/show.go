package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func showCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "show [TASK]",
		Short:   "Show a task with its text, evidence and history",
		Long:    `Show a task: its lines in the plan, why it waits, its timeline, its reviews and its evidence.`,
		Example: "  notch show 1.2",
		Args:    cobra.MaximumNArgs(1),
		RunE: runOnScreen(a, func(ctx context.Context, repo *state.Repo, args []string) (*query.ShowResult, error) {
			return query.Show(ctx, repo.Core, query.ShowRequest{Task: taskArgument(args)})
		}, view.Show, terminal.Show),
	}
}
