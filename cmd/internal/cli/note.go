package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
)

func noteCommand(a *app) *cobra.Command {
	var request discovery.NoteRequest
	var data, from string
	command := &cobra.Command{
		Use:   "note [TEXT...]",
		Short: "Put something that you learned on the plan's board",
		Long: `Add a record to the plan's discovery board, which later briefs draw on. Any type is kept. A record
of a known type replaces an earlier one with the same key in its data:

  research: dimension       exploration: angle        test_result: framework
  spec_artifact: doc_type   plan_task: task_id        checkpoint: checkpoint_id
  quality_gate: gate_id     implementation: task_id   review_finding: file, line, dimension`,
		Example: `  notch note "The tests need TZ=UTC"
  notch note --type research --data '{"dimension":"storage","findings":["SQLite is enough"]}'`,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, words []string) (*discovery.NoteResult, error) {
			input, err := a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			request.Text = strings.Join(words, " ")
			request.Data = input.JSON
			if data != "" {
				request.Data = []byte(data)
			}
			return discovery.Note(ctx, repo.Core, request)
		}, view.Note),
	}
	command.Flags().StringVar((*string)(&request.Type), "type", "",
		"the record's `TYPE`; for a TEXT the default is note")
	command.Flags().StringVar(&data, "data", "", "the record's data, as a `JSON` object")
	command.Flags().StringVar(&request.Worker, "worker", "",
		"the `NAME` to record; else --as, the task at hand, or git's user name")
	fromFlag(command, &from)
	command.MarkFlagsMutuallyExclusive("data", "from")
	return command
}
