package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/decision"
)

func approveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "approve",
		Short: "Approve the plan and its documents (for a person)",
		Long: `Approve the plan and its documents as they are now, by the hash of their text. Under tdd no
task starts before this, and they cannot change while tasks are in flight.`,
		Example: "  notch approve",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*decision.ApproveResult, error) {
			return decision.Approve(ctx, repo.Core)
		}, view.Approve),
	}
}
