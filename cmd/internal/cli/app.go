package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
)

// app is what every command is given: the flags that choose the repository, and the console.
type app struct {
	options state.Options
	console *console
}

// open opens the repository for a command, and first puts back what a killed check has left changed.
func (a *app) open(ctx context.Context) (*state.Repo, error) {
	repo, err := state.Open(a.chosen())
	if err != nil {
		return nil, err
	}
	if notes := repo.Core.RepairAfterKill(ctx); len(notes) > 0 {
		new(view.Text).Print(a.console.stderr, &state.Reply{Notes: notes})
	}
	return repo, nil
}

// chosen returns the options, with the environment in place of flags that were not given.
func (a *app) chosen() state.Options {
	options := a.options
	options.Progress = a.console.stderr
	options.Plan = cmp.Or(options.Plan, os.Getenv("NOTCH_PLAN"))
	options.Actor = strings.TrimSpace(cmp.Or(options.Actor, os.Getenv("NOTCH_ACTOR")))
	if underRun() {
		// The environment wins over --as, or an implementer could review its own work under another name.
		options.Actor = cmp.Or(os.Getenv("NOTCH_ACTOR"), options.Actor)
		// The run lands the task, once its agent has left the worktree.
		options.Stepwise = true
	}
	return options
}

// body is what cobra runs for a command.
type body = func(*cobra.Command, []string) error

// call is the one thing that a command does with the repository.
type call[R state.Result] func(ctx context.Context, repo *state.Repo, args []string) (R, error)

// run returns the body of a command: open the repository, make the call, print the result.
func run[R state.Result](a *app, do call[R], text func(*view.Text, R)) body {
	return present(a, do, func(result R) { reply(a.console, result, text) })
}

// runOnScreen is run for a command that has a view of its own for terminals.
func runOnScreen[R state.Result](a *app, do call[R], text func(*view.Text, R), draw func(*terminal.Screen, R)) body {
	return present(a, do, func(result R) {
		if !drawn(a.console, result, draw) {
			reply(a.console, result, text)
		}
	})
}

// present is run for a command that prints its result in a way of its own.
func present[R state.Result](a *app, do call[R], show func(R)) body {
	return func(command *cobra.Command, args []string) error {
		repo, err := a.open(command.Context())
		if err != nil {
			return err
		}
		result, err := do(command.Context(), repo, args)
		if err == nil {
			show(result)
		}
		return err
	}
}
