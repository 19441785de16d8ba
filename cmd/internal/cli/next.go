package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func nextCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "next",
		Short: "Say what to do now",
		Long: `Say what to do now, with the exact command: work in flight first, then what is ready.
It exits 4 when all that is left is a person's.`,
		Example: "  notch next\n  notch next --json",
		Args:    cobra.NoArgs,
		RunE: present(a, func(_ context.Context, repo *state.Repo, _ []string) (*state.NextResult, error) {
			return repo.Next()
		}, func(next *state.NextResult) { printNext(a.console, next) }),
	}
}

// nextReport is the reply of `next`. It has all its fields even when the command fails because only a person can go on.
type nextReport struct {
	*state.NextResult
	Failure *state.Error `json:"error,omitempty"`
}

func printNext(c *console, next *state.NextResult) {
	report := &nextReport{NextResult: next, Failure: next.Refusal()}
	assessment := &state.Assessment{Reply: next.Reply, Failure: report.Failure}
	replyAssessed(c, report, assessment, func(t *view.Text, r *nextReport) { view.Next(t, r.NextResult) })
}
