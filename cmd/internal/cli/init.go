package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/setup"
)

func initCommand(a *app) *cobra.Command {
	var request setup.InitRequest
	var noHooks bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Find plans and checks, write notch.toml and install the hooks",
		Long: `Find the plans and the project's checks, write notch.toml, and install the git hooks
beside any that are there. It commits nothing, and is safe to repeat: in an existing notch.toml
the flags only fill in what is missing. --plan adds a file, a folder or a pattern to the plans.`,
		Example: "  notch init\n  notch init --plan notes/spring.md\n  notch init --test 'make check' --no-hooks",
		Args:    cobra.NoArgs,
		RunE: run(a, func(ctx context.Context, repo *state.Repo, _ []string) (*view.Initialized, error) {
			result, err := setup.Init(ctx, repo.Core, request)
			if err != nil || noHooks {
				return &view.Initialized{InitResult: result}, err
			}
			hook, err := hooksAfterInit(ctx, a)
			return &view.Initialized{InitResult: result, Hook: hook}, err
		}, view.Init),
	}
	command.Flags().StringVar(&request.Workflow, "workflow", "",
		"the `WORKFLOW`: quick, tdd, micro, lifecycle or a .toml file of the repository")
	command.Flags().StringVar(&request.Test, "test", "", "the `COMMAND` that runs the tests")
	command.Flags().BoolVar(&noHooks, "no-hooks", false, "do not install the hooks")
	return command
}

// hooksAfterInit opens the repository again, to read the notch.toml that init wrote.
func hooksAfterInit(ctx context.Context, a *app) (*hooks.InstallResult, error) {
	repo, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	installation, err := installHooks(repo, hooks.InstallRequest{})
	if failure, ok := errors.AsType[*state.Error](err); ok {
		failure.Message = "notch.toml is in place, but: " + failure.Message
	}
	return installation, err
}
