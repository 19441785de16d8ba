package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func wavesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "waves",
		Short:   "Show the open tasks in the order in which they can run",
		Long:    `Show the open tasks in layers. The tasks of one wave can run side by side.`,
		Example: "  notch waves",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*query.WavesResult, error) {
			return query.Waves(repo.Core)
		}, view.Waves),
	}
}
