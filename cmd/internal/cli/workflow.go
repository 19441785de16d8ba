package cli

import (
	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state/setup"
)

func (a *app) workflow() *cobra.Command {
	list := func(*cobra.Command, []string) error {
		result, err := setup.Workflows(a.options)
		if err == nil {
			reply(a, result, view.Workflows)
		}
		return err
	}
	command := &cobra.Command{
		Use:     "workflow",
		Short:   "List, print and check workflow definitions",
		Example: "  notch workflow show quick > flow.toml\n  notch workflow check flow.toml",
		Args:    cobra.NoArgs,
		RunE:    list,
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the built-in workflows, and those that notch.toml names", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{Use: "show NAME|FILE", Short: "Print a definition, to copy and change", Args: cobra.ExactArgs(1), RunE: a.showWorkflow},
		&cobra.Command{
			Use:   "check [NAME|FILE]...",
			Short: "Find the flaws of a definition",
			Long:  "Find unknown keys, unreachable stages, loops with no bound, and routes to done that pass\nno gate. With no argument, check the files that notch.toml names.",
			RunE:  a.checkWorkflows,
		},
	)
	return command
}

// showWorkflow prints nothing but the TOML, so that it can be saved as it is.
func (a *app) showWorkflow(command *cobra.Command, args []string) error {
	result, err := untilSignal(command.Context(), func() (*setup.WorkflowsResult, error) { return setup.ShowWorkflow(a.options, args[0]) })
	if err == nil && a.json {
		view.JSON(a.stdout, result)
	} else if err == nil {
		a.print(view.ShowWorkflow(result.Workflows[0]))
	}
	return err
}

func (a *app) checkWorkflows(command *cobra.Command, args []string) error {
	result, err := untilSignal(command.Context(), func() (*setup.WorkflowsResult, error) { return setup.CheckWorkflows(a.options, args...) })
	if err == nil {
		reply(a, result, view.CheckWorkflows)
	}
	return err
}
