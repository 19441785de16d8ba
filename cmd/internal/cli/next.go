package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func nextCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "next",
		Short:   "Say what to do now",
		Long:    `Say what to do now, with the exact command: work in flight first, then what is ready.`,
		Example: "  notch next\n  notch next --json",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*state.NextResult, error) {
			return repo.Next()
		}, view.Next),
	}
}
