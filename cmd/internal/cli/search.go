package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
)

func searchCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "search WORD...",
		Short: "Search the implementation logs and the discoveries",
		Long: `Find the implementation logs and discoveries that hold every word, in any letter case. It reads
hand-written ones too, of every plan and of the archives, unless --plan names one.`,
		Example: "  notch search retry backoff",
		Args:    cobra.MinimumNArgs(1),
		RunE: run(a, func(_ context.Context, repo *state.Repo, words []string) (*discovery.SearchResult, error) {
			return discovery.Search(repo.Core, discovery.SearchRequest{Words: words})
		}, view.Search),
	}
}
