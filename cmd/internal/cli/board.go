package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/markdown"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func boardCommand(a *app) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "board",
		Short: "Show every task by where it stands",
		Long: `Show a plan's progress and its tasks: what needs a person and why, what is in progress with its
stage, holder, attempts and age, what is ready, waiting and done. Piped, it prints Markdown.`,
		Example: "  notch board\n  notch board --all > board.md",
		Args:    cobra.NoArgs,
		RunE: present(a, func(ctx context.Context, repo *state.Repo, _ []string) (*query.BoardResult, error) {
			return query.Board(ctx, repo.Core)
		}, func(board *query.BoardResult) {
			draw := func(s *terminal.Screen, board *query.BoardResult) { terminal.Board(s, board, all) }
			if a.console.json {
				view.JSON(a.console.stdout, board)
			} else if !drawn(a.console, board, draw) {
				a.console.print(markdown.Board(board, all, time.Now()))
			}
		}),
	}
	allFlag(command, &all)
	return command
}
