package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
)

// notifyQuestions sends the notice of a task that a stage's command has left to a person. A run sends its own.
func (a *app) notifyQuestions(command *cobra.Command, err error) {
	failure, failed := errors.AsType[*state.Error](err)
	isStage := slices.Contains([]string{"verify", "report", "review", "commit", "log", "done"}, command.Name())
	if !failed || failure.Exit != state.ExitNeedsHuman || !isStage || underRun() {
		return
	}
	repo, err := state.Open(a.chosen())
	if err != nil {
		return
	}
	unsent, err := drive.UnsentNotices(repo.Core)
	if err != nil {
		return
	}
	for _, notice := range unsent.Notices {
		if err := unsent.Notifier.Send(command.Context(), notice); err != nil {
			_, _ = fmt.Fprintf(a.console.stderr, "The notify command failed: %v.\n", err)
		}
	}
}
