package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func listCommand(a *app) *cobra.Command {
	var statuses []string
	var all bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List a plan's tasks",
		Long:    "List a plan's tasks in document order. A long list is cut short, and says so; --json has it all.",
		Example: "  notch list\n  notch list --status pending,blocked --all",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*query.ListResult, error) {
			return query.List(repo.Core, query.ListRequest{Statuses: convert[state.Status](statuses)})
		}, func(t *view.Text, result *query.ListResult) { view.List(t, result, all) }),
	}
	command.Flags().StringSliceVar(&statuses, "status", nil,
		"only the tasks with this `STATUS`: pending, in_progress, blocked, needs_human or done")
	allFlag(command, &all)
	return command
}
