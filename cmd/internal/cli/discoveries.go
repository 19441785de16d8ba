package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
)

func discoveriesCommand(a *app) *cobra.Command {
	var request discovery.DiscoveriesRequest
	command := &cobra.Command{
		Use:   "discoveries",
		Short: "Read the plan's board",
		Long: `Show the records on the plan's discovery board, oldest first. Of those with the same type and key,
only the last is shown. A damaged line is named by its number, and hides no other.`,
		Example: "  notch discoveries --type research,exploration\n  notch discoveries --worker 1.2 --since 2h --json",
		Args:    cobra.NoArgs,
		RunE: present(a, func(_ context.Context, repo *state.Repo, _ []string) (*discovery.DiscoveriesResult, error) {
			return discovery.List(repo.Core, request)
		}, func(result *discovery.DiscoveriesResult) {
			if a.console.json {
				view.DiscoveriesJSON(a.console.stdout, result)
			} else {
				reply(a.console, result, view.Discoveries)
			}
		}),
	}
	flags := command.Flags()
	flags.StringSliceVar(&request.Types, "type", nil, "only records of this `TYPE`; repeat it for more")
	flags.StringArrayVar(&request.Workers, "worker", nil,
		"only records by the worker or task of this `NAME`; repeat it for more")
	flags.StringVar(&request.Since, "since", "",
		"only records from this `TIME` on: 2026-03-08, 2026-03-08T10:00:00Z, or an age such as 2h or 3d")
	flags.StringVar(&request.Until, "until", "", "only records up to this `TIME`")
	flags.BoolVar(&request.All, "all", false, "also the records that later ones replaced")
	return command
}
