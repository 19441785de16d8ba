package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func reviewCommand(a *app) *cobra.Command {
	var request state.ReviewRequest
	var from string
	command := &cobra.Command{
		Use:   "review [TASK]",
		Short: "Hand in a review; notch derives the verdict",
		Long: `Hand in observations and findings, as someone who did not implement the task. The brief shows
the shape. notch derives the verdict, and exits 0 whatever it is, unless a person must decide.
A task's last review, if it accepts, also commits, logs and lands it.`,
		Example: `  notch review 1.2 --as reviewer --from review.json
  notch review 1.3 --as expert-auth --expert auth --summary "Read every handler" \
    --finding 'P1|api.go:40|no check of the owner|compare the IDs'`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (_ *state.Transition, err error) {
			request.Task = taskArgument(args)
			request.Input, err = a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			return repo.Review(ctx, request)
		}, view.Advanced),
	}
	fromFlag(command, &from)
	messageFlag(command, &request.Message)
	flags := command.Flags()
	flags.StringVar(&request.Expert, "expert", "",
		"the `SEAT`, in a phase review: spec, auth, owasp, performance or maintainability")
	flags.StringVar(&request.Summary, "summary", "", "an expert's summary, as `TEXT`")
	flags.StringArrayVar(&request.Set, "set", nil,
		"an observation, a score, a note or the verdict, as `NAME=VALUE`; repeat it for more")
	flags.StringArrayVar(&request.Findings, "finding", nil,
		"a finding, as `GRADE|FILE:LINE|ISSUE|ADVICE`; repeat it for more")
	flags.StringArrayVar(&request.Fixed, "fixed", nil,
		"a fix of your own, as `FILE:LINE|DESCRIPTION`; repeat it for more")
	return transition(command, &request.Stage)
}
