package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func (a *app) watch() *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Follow a plan as it moves",
		Long: `Show the board, and redraw it whenever the plan's files change, until q or Ctrl-C. Piped, it
prints a line for each change. With --json each line is one object.`,
		Example: "  notch watch\n  notch watch --json | jq -c '[.type, .task.id, .status]'",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			repo, err := a.open()
			if err != nil {
				return err
			}
			if a.screen() != nil && os.Getenv("TERM") != "dumb" {
				return a.watchLive(command.Context(), repo)
			}
			return query.Watch(command.Context(), repo.Core, a.printChanges)
		},
	}
}

func (a *app) printChanges(update query.WatchUpdate) (err error) {
	for i := 0; i < len(update.Changes) && err == nil; i++ {
		if change := update.Changes[i]; a.json {
			err = view.WatchJSON(a.stdout, change)
		} else {
			_, err = fmt.Fprintln(a.stdout, change.Time.Format("15:04:05Z"), phrase.Line(phrase.Change(change)))
		}
	}
	return err
}

// watchLive redraws on a change, on a new size of window, and once a minute for the ages.
func (a *app) watchLive(ctx context.Context, repo *state.Repo) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates, ended := make(chan query.WatchUpdate), make(chan error, 1)
	go func() {
		ended <- query.Watch(ctx, repo.Core, func(update query.WatchUpdate) error {
			select {
			case updates <- update:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	disturbed, minute := terminal.Disturbances(), time.Tick(time.Minute)
	live, keyboard := terminal.NewLive(a.stdout), terminal.NewKeyboard(a.stdin)
	defer keyboard.Close()
	defer live.Close()
	for {
		select {
		case err := <-ended:
			return err
		case update := <-updates:
			live.See(update)
		case key := <-keyboard.Keys:
			switch key {
			case terminal.Quit:
				return nil
			case terminal.Suspend:
				live.Close()
				keyboard.Suspend()
				continue
			case terminal.Redraw:
				live.Forget()
			}
		case <-disturbed:
			live.Forget()
		case <-minute:
		}
		if !keyboard.Take() {
			continue
		}
		if screen := a.screen(); screen == nil || !live.Draw(*screen) {
			return nil // the terminal has gone
		}
	}
}
