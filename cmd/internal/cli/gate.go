package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/gate"
)

func gateCommand(a *app) *cobra.Command {
	var request gate.GateRequest
	var skip []string
	var from string
	command := &cobra.Command{
		Use:   "gate",
		Short: "Run the plan's final gate",
		Long: `Once every task is done, run the build, all tests, the integration tests, the smoke test with
its probes and the E2E tests, and commit the report. PASS exits 0 and FAIL 1. A step that is
skipped, or whose program is missing, gives PARTIAL and exit 4. Where the workflow ends in a
review of the whole plan, --from hands that in.`,
		Example: `  notch gate
  notch gate --skip e2e --reason "no browser here"
  notch gate --accept --reason "ran the E2E tests by hand"`,
		Args: cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (_ *gate.GateResult, err error) {
			request.Review, err = a.input(ctx, from)
			if err != nil {
				return nil, err
			}
			request.Skip = convert[state.Gate](skip)
			return gate.Run(ctx, repo.Core, request)
		}, view.Gate),
	}
	command.Flags().StringSliceVar(&skip, "skip", nil,
		"leave a `STEP` to a person: build, test, integration, smoke or e2e")
	command.Flags().BoolVar(&request.Accept, "accept", false,
		"for a person: vouch for the steps that the last, PARTIAL run left, or overrule the final review")
	fromFlag(command, &from)
	reasonFlag(command, &request.Reason)
	return command
}
