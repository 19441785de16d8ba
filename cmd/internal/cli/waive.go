package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/decision"
)

func waiveCommand(a *app) *cobra.Command {
	var request decision.WaiveRequest
	var all bool
	waiveOne := run(a, func(ctx context.Context, repo *state.Repo, args []string) (*state.Transition, error) {
		request.Task = taskArgument(args)
		return decision.Waive(ctx, repo.Core, request)
	}, view.Moved)
	waiveAll := run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*state.Reply, error) {
		return decision.WaiveAll(ctx, repo.Core, request)
	}, func(*view.Text, *state.Reply) {})
	command := &cobra.Command{
		Use:   "waive [TASK]",
		Short: "Excuse one gate of a task (for a person)",
		Long: `Excuse one stage, one check or "config" for a task in flight. This is a person's decision:
it goes on record, and is shown with the tick for good. A refusal prints the gate's name.`,
		Example: `  notch waive 1.2 --gate lint --reason "the linter is broken on main"
  notch waive --gate build --all --reason "the build has long been broken"`,
		RunE: func(command *cobra.Command, args []string) error {
			if all {
				return waiveAll(command, args)
			}
			return waiveOne(command, args)
		},
	}
	command.Flags().StringVar((*string)(&request.Gate), "gate", "", "the `GATE`: a stage, a check or config")
	command.Flags().BoolVar(&all, "all", false, "waive a check for every task of the plan whose base fails it too")
	reasonFlag(command, &request.Reason)
	return transition(command, &request.Stage)
}
