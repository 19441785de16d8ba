package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/decision"
)

func adoptCommand(a *app) *cobra.Command {
	var request decision.AdoptRequest
	command := &cobra.Command{
		Use:   "adopt",
		Short: "Accept ticks made without notch, as unproven (for a person)",
		Long: `Put every tick that has no proof on record as unproven, and commit the plan. Ticks that
were committed before notch block nothing, and need no adopting.`,
		Example: `  notch adopt --reason "done last week, by hand"`,
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*decision.AdoptResult, error) {
			return decision.Adopt(ctx, repo.Core, request)
		}, view.Adopt),
	}
	reasonFlag(command, &request.Reason)
	return command
}
