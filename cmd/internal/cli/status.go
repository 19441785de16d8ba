package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Sum up the progress of the plans",
		Long: `Sum up every plan, or the one named: the ticks by their labels, and
the tasks in flight or blocked. In a terminal it draws the progress of each phase too.`,
		Example: "  notch status\n  notch status --plan path/to/tasks.md",
		Args:    cobra.NoArgs,
		RunE: runOnScreen(a, func(ctx context.Context, repo *state.Repo, _ []string) (*query.StatusResult, error) {
			return query.Status(ctx, repo.Core)
		}, view.Status, terminal.Status),
	}
}
