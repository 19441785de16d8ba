package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func tierCommand(a *app) *cobra.Command {
	var request query.TierRequest
	command := &cobra.Command{
		Use:   "tier",
		Short: "Score a task's complexity, and name the model for it",
		Long: "Score a task's complexity from 0 to 100. Up to 30 asks for the tier haiku, up to 60 for sonnet,\n" +
			"and more for opus. [models] in notch.toml names each tier's model. It needs no repository.",
		Example: "  notch tier --title 'Cache the session tokens' --files 4 --domains 2",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*query.TierResult, error) {
			return query.Tier(repo.Core, request)
		}, view.Tier),
	}
	flags := command.Flags()
	flags.StringVar(&request.Title, "title", "", "the task's `TITLE`, in which words such as \"schema\" add points")
	flags.IntVar(&request.Files, "files", 0, "it changes `N` files")
	flags.IntVar(&request.Domains, "domains", 1, "they are in `N` of the domains devops, backend, frontend and general")
	flags.BoolVar(&request.Architecture, "arch", false, "it changes the architecture")
	command.MarkFlagsOneRequired("title", "files")
	return command
}
