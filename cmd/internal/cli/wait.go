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

func (a *app) wait() *cobra.Command {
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
			request.Task, request.For = taskArgument(args), convert[query.Goal](goals)
			return query.Wait(ctx, repo.Core, request)
		}, view.Wait),
	}
	command.Flags().StringSliceVar(&goals, "for", nil, "the `GOAL` to wait for, or several; else done")
	command.Flags().Func("timeout", "give up after this `DURATION`, such as 90s or 10m; else never", func(text string) (err error) {
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		if request.Timeout, err = time.ParseDuration(text); err != nil || request.Timeout < 0 {
			return errors.New("give a time such as 90s or 10m")
		}
		// 0 asks for one look, not for no limit.
		request.Timeout = max(request.Timeout, time.Millisecond)
		return nil
	})
	return command
}
