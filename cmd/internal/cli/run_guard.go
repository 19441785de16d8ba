package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// underRun reports whether this command was started by an agent of `notch run`.
func underRun() bool { return os.Getenv(driver.ResultVariable) != "" }

// refuseAgents keeps an agent of `notch run` from the decisions that are a person's.
func refuseAgents(command *cobra.Command, _ []string) error {
	if !underRun() {
		return nil
	}
	personsCommands := []string{
		"notch approve", "notch waive", "notch resolve", "notch reset", "notch adopt", "notch run",
		"notch pr", "notch hooks uninstall",
	}
	personsFlags := []string{"accept", "take-over", "yield", "manual"}
	name := command.CommandPath()
	if i := slices.IndexFunc(personsFlags, command.Flags().Changed); i >= 0 {
		name += " --" + personsFlags[i]
	} else if !slices.Contains(personsCommands, name) {
		return nil
	}
	return &state.Error{
		Exit: state.ExitNeedsHuman, Code: errcode.ForAPerson,
		Message: "`" + name + "` is a person's decision, and you are an agent of `notch run`",
		Fix:     "finish what you can and stop; a person is asked about the rest",
	}
}
