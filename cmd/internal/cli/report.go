package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func reportCommand(a *app) *cobra.Command {
	var request state.ReportRequest
	var from string
	command := &cobra.Command{
		Use:   "report [TASK]",
		Short: "Hand in a stage's report",
		Long: `Hand in the report of the task's stage, and have its checks run. The brief shows the fields.
It exits 0 whatever its verdict, and even if a failed check sends the task back a stage.
It exits 1 if the task stays where it is, as with a document that lacks a section.
A report that ends a task also lands it.`,
		Example: `  notch report 1.2 --from report.json
  notch report 1.2 --set simplify_result=no_change`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (_ *state.Transition, err error) {
			request.Task = taskArgument(args)
			request.Input, err = a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			return repo.Report(ctx, request)
		}, view.Advanced),
	}
	fromFlag(command, &from)
	messageFlag(command, &request.Message)
	command.Flags().StringVar(&request.Step, "step", "", "the `STEP` inside the task whose criteria these are")
	command.Flags().StringArrayVar(&request.Set, "set", nil,
		"a field, as `NAME=VALUE`; repeat it for more, and for the items of a list")
	return transition(command, &request.Stage)
}
