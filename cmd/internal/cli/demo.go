package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/demo"
	"github.com/notch/notch/cmd/internal/view"
)

func demoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Take a small project through a plan, in a scratch repository",
		Long: `Make a scratch repository with a small Go project, and take it through a plan with the real
commands. It needs go, git and bash, and touches nothing else. The repository is left to look at.`,
		Example: "  notch demo",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			live := a.console.stdout
			if a.console.json {
				live = io.Discard
			}
			tour, err := demo.Run(command.Context(), live)
			if err != nil {
				return err
			}
			reply(a.console, tour, func(t *view.Text, tour *demo.Tour) {
				t.Line("The scratch repository is %s", tour.Dir)
			})
			return nil
		},
	}
}
