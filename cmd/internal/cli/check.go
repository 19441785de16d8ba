package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/guard"
)

func checkCommand(a *app) *cobra.Command {
	var request guard.CheckRequest
	command := &cobra.Command{
		Use:   "check",
		Short: "Judge what is staged, as the commit hook does",
		Long: `Judge what is staged. It refuses a tick without proof, a rewritten journal or log, a new
error in a plan, a change to state on a task's branch, a task's branch merged by hand and, under
tdd, unreviewed code and edits to approved documents. It runs no check and writes nothing.`,
		Example: "  git add -A && notch check",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*guard.CheckResult, error) {
			return guard.Check(ctx, repo.Core, request)
		}, view.Check),
	}
	command.Flags().BoolVar(&request.Amend, "amend", false, "judge it as the commit that takes HEAD's place")
	return command
}
