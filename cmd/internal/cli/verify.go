package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func verifyCommand(a *app) *cobra.Command {
	var request state.VerifyRequest
	var from string
	command := &cobra.Command{
		Use:   "verify [TASK]",
		Short: "Run a task's checks",
		Long: `Run the checks of the task's stage in its tree. A pass moves it one stage on, and holds
until a file changes. In a task's worktree, TASK can be left out. --summary and --from are for
the log, and take what "notch log" does.`,
		Example: `  notch verify 1.2 --summary "Add the parser and its tests"
  notch verify 4 --no-change "the checkpoint only runs the tests"
  notch verify 5 --include testdata/server.key`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (_ *state.Transition, err error) {
			request.Task = taskArgument(args)
			request.Input, err = a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			return repo.Verify(ctx, request)
		}, view.Advanced),
	}
	fromFlag(command, &from)
	command.Flags().StringVar(&request.Step, "step", "",
		"the `STEP` inside the task; a numbered step of its text is only tried, and nothing is recorded")
	command.Flags().StringVar(&request.NoChange, "no-change", "",
		"the `REASON` why the task needs no change; the checks still run")
	command.Flags().StringVar(&request.Summary, "summary", "",
		"what was done; the `TEXT` goes to the reviewer, and opens the log")
	command.Flags().StringArrayVar(&request.Include, "include", nil,
		"commit the file or folder at `PATH` although it looks risky; goes on record, and can be repeated")
	command.Flags().StringVar(&request.Override, "override", "",
		"the `REASON` why the task may lose the old tests that a refusal named; it lands as overridden")
	command.Flags().StringVar(&request.ExpectFail, "expect-fail", "",
		"the `REASON` why a task that changes only tests lands them failing; the plan then owes them")
	return transition(command, &request.Stage)
}
