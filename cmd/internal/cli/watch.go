package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func watchCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Follow a plan as it moves",
		Long: `Show the board, and redraw it whenever the plan's files change, until q or Ctrl-C. Piped, it
prints a line for each change. With --json each line is one object.`,
		Example: "  notch watch\n  notch watch --json | jq -c '[.type, .task.id, .status]'",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			repo, err := a.open(command.Context())
			if err != nil {
				return err
			}
			if a.console.canRedraw() {
				return a.console.watchLive(command.Context(), repo)
			}
			return query.Watch(command.Context(), repo.Core, a.console.printChanges)
		},
	}
}

func (c *console) printChanges(update query.WatchUpdate) (err error) {
	for _, change := range update.Changes {
		if c.json {
			err = view.WatchJSON(c.stdout, change)
		} else {
			_, err = fmt.Fprintln(c.stdout, change.Time.Format("15:04:05Z"), phrase.Line(phrase.Change(change)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// watchLive redraws on a change, on a new size of window, and once a minute for the ages.
func (c *console) watchLive(ctx context.Context, repo *state.Repo) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates := make(chan query.WatchUpdate)
	ended := make(chan error, 1)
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
	disturbed := terminal.RedrawSignals()
	minute := time.Tick(time.Minute)
	live := terminal.NewLive(c.stdout)
	keyboard := terminal.NewKeyboard(c.stdin)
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
		if screen := c.screen(); screen == nil || !live.Draw(*screen) {
			return nil // the terminal has gone
		}
	}
}
