package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func logCommand(a *app) *cobra.Command {
	var request state.LogRequest
	var from string
	command := &cobra.Command{
		Use:   "log [TASK]",
		Short: "Add to a task's implementation log",
		Long: `Add a summary and artifacts to the log; files and line counts come from git, and the reviews
from the journal. After the landing that is a commit of its own. The JSON is, for example,
{"summary": "…", "artifacts": {"functions": [{"name": "Parse", "location": "a.go:9"}]}}.
Other kinds are apiEndpoints (with method and path), integrations (with description),
components, classes, dbMigrations and models.`,
		Example: `  notch log 1.2 --summary "Add the parser and its tests"
  notch log 1.2 --from log.json`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (_ *state.Transition, err error) {
			request.Task = taskArgument(args)
			request.Input, err = a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			return repo.Log(ctx, request)
		}, view.Advanced),
	}
	fromFlag(command, &from)
	command.Flags().StringVar(&request.Summary, "summary", "", "what was done; the `TEXT` opens the log")
	return transition(command, &request.Stage)
}
