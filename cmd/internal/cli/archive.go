package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/setup"
)

func archiveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "archive [PLAN]",
		Short: "Retire a complete plan",
		Long: `Move a complete plan, with its journals and logs, to its layout's archive, and commit the move.
No flag archives a plan that has a task open.`,
		Example: "  notch archive\n  notch archive add-search",
		Args:    cobra.MaximumNArgs(1),
		PreRun: func(_ *cobra.Command, args []string) {
			if len(args) > 0 {
				a.options.Plan = args[0]
			}
		},
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*setup.ArchiveResult, error) {
			return setup.Archive(ctx, repo.Core)
		}, view.Archive),
	}
}
