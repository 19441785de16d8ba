package cli

import (
	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state/setup"
)

func workflowCommand(a *app) *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "List the built-in workflows, and those that notch.toml names",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			result, err := setup.Workflows(a.options)
			if err == nil {
				reply(a.console, result, view.Workflows)
			}
			return err
		},
	}
	command := &cobra.Command{
		Use:     "workflow",
		Short:   "List, print and check workflow definitions",
		Example: "  notch workflow show quick > flow.toml\n  notch workflow check flow.toml",
		Args:    cobra.NoArgs,
		RunE:    list.RunE,
	}
	command.AddCommand(list, workflowShowCommand(a), workflowCheckCommand(a))
	return command
}

func workflowShowCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show NAME|FILE",
		Short: "Print a definition, to copy and change",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			result, err := untilSignal(command.Context(), func() (*setup.WorkflowsResult, error) {
				return setup.ShowWorkflow(a.options, args[0])
			})
			if err == nil {
				a.console.replyBare(result, view.ShowWorkflow(result.Workflows[0]))
			}
			return err
		},
	}
}

func workflowCheckCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check [NAME|FILE]...",
		Short: "Find the flaws of a definition",
		Long: `Find unknown keys, unreachable stages, loops with no bound, and routes to done that pass
no gate. With no argument, check the files that notch.toml names.`,
		RunE: func(command *cobra.Command, args []string) error {
			result, err := untilSignal(command.Context(), func() (*setup.WorkflowsResult, error) {
				return setup.CheckWorkflows(a.options, args...)
			})
			if err == nil {
				reply(a.console, result, view.CheckWorkflows)
			}
			return err
		},
	}
}
