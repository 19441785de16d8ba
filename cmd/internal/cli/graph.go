package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/diagram"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func graphCommand(a *app) *cobra.Command {
	var format string
	var all bool
	graph := func(_ context.Context, repo *state.Repo, _ []string) (*query.GraphResult, error) {
		return query.Graph(repo.Core)
	}
	text := runOnScreen(a, graph,
		func(t *view.Text, g *query.GraphResult) { view.Graph(t, g, all) },
		func(s *terminal.Screen, g *query.GraphResult) { terminal.Graph(s, g, all) })
	source := func(render func(*query.GraphResult) string) body {
		return present(a, graph, func(g *query.GraphResult) {
			result := &view.Diagram{GraphResult: g, Source: render(g)}
			a.console.replyBare(result, result.Source)
		})
	}
	command := &cobra.Command{
		Use:   "graph",
		Short: "Show who waits for whom, with the critical path",
		Long: `Show the tasks in waves, each with those that it waits for, and the critical path: the longest
chain of tasks that are not done. Mermaid and DOT are printed alone, ready for their tools.`,
		Example: "  notch graph\n  notch graph --format mermaid\n  notch graph --format dot | dot -Tsvg > plan.svg",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error {
			switch strings.ToLower(format) {
			case "text":
				return text(command, args)
			case "mermaid":
				return source(diagram.Mermaid)(command, args)
			case "dot":
				return source(diagram.DOT)(command, args)
			}
			return fmt.Errorf("--format is text, mermaid or dot, not %q", format)
		},
	}
	command.Flags().StringVar(&format, "format", "text", "the `FORMAT`: text, mermaid or dot")
	allFlag(command, &all)
	return command
}
