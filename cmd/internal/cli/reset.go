package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/decision"
)

func resetCommand(a *app) *cobra.Command {
	var request decision.ResetRequest
	command := &cobra.Command{
		Use:   "reset",
		Short: "Go back to the design (for a person)",
		Long: `Release every task in flight and withdraw the approval, so that the documents can change.
Every branch and worktree is kept.`,
		Example: `  notch reset --reason "the design has no place for sessions"`,
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*decision.ResetResult, error) {
			return decision.Reset(ctx, repo.Core, request)
		}, view.Reset),
	}
	reasonFlag(command, &request.Reason)
	return command
}
