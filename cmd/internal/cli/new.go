package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/setup"
)

func newCommand(a *app) *cobra.Command {
	var request setup.NewRequest
	command := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a new plan, or import one from CSV",
		Long: `Write a plan for a workflow, with the documents that it needs. It commits nothing.
With --from the tasks come from a CSV file, and NAME may be left out.`,
		Example: `  notch new add-search
  notch new billing --workflow tdd
  notch new login --workflow lifecycle --request "Let users sign in with a passkey" --pipeline spec
  notch new typo --workflow micro --request "Accept a trailing comma in lists"
  notch new --from old/tasks.csv`,
		Args: func(command *cobra.Command, args []string) error {
			if request.From != "" {
				return cobra.MaximumNArgs(1)(command, args)
			}
			return cobra.ExactArgs(1)(command, args)
		},
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*setup.NewResult, error) {
			if len(args) > 0 {
				request.Name = args[0]
			}
			return untilSignal(ctx, func() (*setup.NewResult, error) { return setup.New(repo.Core, request) })
		}, view.New),
	}
	flags := command.Flags()
	flags.StringVar(&request.Workflow, "workflow", "", "the `WORKFLOW` that the plan is meant for")
	flags.StringVar(&request.Request, "request", "",
		"what is to be built; the `TEXT` is kept in the plan, and lifecycle and micro need it")
	flags.StringVar(&request.Pipeline, "pipeline", "",
		"for lifecycle, the `PIPELINE`: full (the default), spec (documents only) or impl (no documents)")
	flags.BoolVar(&request.NoSupervision, "no-supervision", false, "for lifecycle: leave the checkpoints out")
	flags.StringVar(&request.From, "from", "", "take the tasks from a CSV `FILE` with the columns id and title")
	return command
}
