package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func primeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "prime",
		Short:   "Tell an agent all that it needs to begin",
		Long:    "Print the rules, where the plan stands and the next command, in at most 1,200 bytes.",
		Example: "  notch prime",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*view.Primed, error) {
			result, err := query.Prime(repo.Core)
			return view.WithGuide(result), err
		}, view.Prime),
	}
}
