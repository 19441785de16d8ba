package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/prompt"
)

func briefCommand(a *app) *cobra.Command {
	var request prompt.BriefRequest
	command := &cobra.Command{
		Use:   "brief [TASK]",
		Short: "Print the prompt for a task's current stage",
		Long: `Print all that a fresh agent needs for the task's current stage: the job, the task, the
documents, open findings, related logs, the JSON to hand in and the exact command.`,
		Example: "  notch brief 1.2\n  notch brief 1.3 --expert owasp",
		Args:    cobra.MaximumNArgs(1),
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*prompt.BriefResult, error) {
			request.Task = taskArgument(args)
			return prompt.Brief(ctx, repo.Core, request)
		}, view.Brief),
	}
	command.Flags().StringVar(&request.Expert, "expert", "",
		"the `SEAT`, in a phase review; else the first that has not reported")
	command.Flags().BoolVar(&request.Planner, "planner", false,
		"the prompt that has the tasks of an empty plan written")
	command.Flags().BoolVar(&request.Gate, "gate", false, "the prompt of the plan's final review")
	return command
}
