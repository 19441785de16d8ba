package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/prompt"
	"github.com/notch/notch/state/task"
)

func startCommand(a *app) *cobra.Command {
	var request state.StartRequest
	var wave bool
	var rubric string
	command := &cobra.Command{
		Use:   "start [TASK]",
		Short: "Claim a task and make its worktree",
		Long: `Claim TASK, or else the first task that is ready, and make its worktree. On a claimed task
it exits 3, unless it is finishing an interrupted start or restoring a lost worktree.
With a remote in notch.toml the claim is made there, so that one clone wins.
With --here it makes no worktree, and what is uncommitted in this checkout is the task's work.`,
		Example: `  notch start
  notch start 1.2 --as agent-b
  notch start 1.2 --here
  notch start --wave
  notch start 1.2 --take-over --reason "the runner was shut down"`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			request.Rubric, err = a.input(command.Context(), rubric)
			if err != nil {
				return err
			}
			request.Task = taskArgument(args)
			if wave {
				return run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*task.StartWaveResult, error) {
					return prompt.StartWave(ctx, repo.Core, request)
				}, view.StartWave)(command, args)
			}
			return run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*state.Transition, error) {
				return repo.Start(ctx, request)
			}, view.Start)(command, args)
		},
	}
	command.Flags().BoolVar(&wave, "wave", false, "start every task that is ready")
	command.Flags().StringVar(&rubric, "rubric", "", "score the task's review by the rubric in `FILE`")
	command.Flags().BoolVar(&request.TakeOver, "take-over", false,
		"take the task from a clone that is gone; a person's decision, kept on record")
	command.Flags().StringVar(&request.Reason, "reason", "", "why the task is taken over; the `TEXT` goes on record")
	hereFlags(command, &request.Here, &request.Since)
	command.MarkFlagsMutuallyExclusive("wave", "take-over")
	command.MarkFlagsMutuallyExclusive("wave", "here")
	keepDirtyFlag(command, &request.KeepDirty)
	return transition(command, &request.Stage)
}
