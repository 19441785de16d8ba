package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/setup"
)

func lintCommand(a *app) *cobra.Command {
	var request setup.LintRequest
	command := &cobra.Command{
		Use:   "lint",
		Short: "Report what is wrong with the plans",
		Long: `Report what is wrong with every plan, or the one named, as file:line. It exits 1 on an error,
and 0 when there are only warnings.`,
		Example: "  notch lint\n  notch lint --fix --plan add-search",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*setup.LintResult, error) {
			return setup.Lint(ctx, repo.Core, request)
		}, view.Lint),
	}
	command.Flags().BoolVar(&request.Fix, "fix", false, "write IDs into a plan that has none")
	return command
}
