package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

func addCommand(a *app) *cobra.Command {
	var request task.AddRequest
	command := &cobra.Command{
		Use:   "add TITLE",
		Short: "Add a task to the plan",
		Long: `Write a task into the plan in its own style, under an ID that renumbers nothing, and commit those lines
alone. It works from a task's worktree. Under an approval, the new task waits for the next one.`,
		Example: `  notch add "Handle tabs"
  notch add "Refuse an empty order" --after 2.1 --depends-on 1 --verify "go test ./store"`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, words []string) (*task.AddResult, error) {
			request.Title = strings.Join(words, " ")
			if underRun() {
				request.FoundBy = state.TaskID(os.Getenv("NOTCH_TASK"))
			}
			return task.Add(ctx, repo.Core, request)
		}, view.Add),
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.After), "after", "", "the `TASK` that it follows; else it comes last")
	flags.StringVar((*string)(&request.Parent), "parent", "", "the `TASK` that it is a subtask of")
	flags.StringSliceVar(&request.DependsOn, "depends-on", nil, "the `IDS` of the tasks that must land first")
	flags.StringSliceVar(&request.Files, "files", nil, "the `PATHS` that it will change, from the repository's root")
	flags.StringVar(&request.Verify, "verify", "", "one more `CMD` that must pass")
	flags.StringVar(&request.Body, "body", "", "`TEXT` that says more about it")
	return command
}
