package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func waitCommand(a *app) *cobra.Command {
	var request query.WaitRequest
	var goals []string
	command := &cobra.Command{
		Use:   "wait [TASK]",
		Short: "Wait until a task reaches a status or a stage",
		Long: `Wait, without polling, until the task is at one of the goals or passes through one. A goal is a
status (pending, in_progress, blocked, needs_human, done), a stage, or ready. A timeout exits 1.`,
		Example: "  notch wait 1.2 --for done,needs_human --timeout 30m\n  notch wait 3 --for ready && notch start 3",
		Args:    cobra.MaximumNArgs(1),
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*query.WaitResult, error) {
			request.Task = taskArgument(args)
			request.For = convert[query.Goal](goals)
			return query.Wait(ctx, repo.Core, request)
		}, view.Wait),
	}
	command.Flags().StringSliceVar(&goals, "for", nil, "the `GOAL` to wait for, or several; else done")
	const timeoutUsage = "give up after this `DURATION`, such as 90s or 10m; else never"
	command.Flags().Func("timeout", timeoutUsage, func(text string) error {
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		timeout, err := time.ParseDuration(text)
		if err != nil || timeout < 0 {
			return errors.New("give a time such as 90s or 10m")
		}
		// 0 asks for one look, not for no limit.
		request.Timeout = max(timeout, time.Millisecond)
		return nil
	})
	return command
}
