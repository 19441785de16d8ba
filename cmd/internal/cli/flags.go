package cli

import (
	"github.com/spf13/cobra"
)

func allFlag(command *cobra.Command, all *bool) {
	command.Flags().BoolVar(all, "all", false, "leave nothing out")
}

func fromFlag(command *cobra.Command, from *string) {
	command.Flags().StringVar(from, "from", "", "read JSON from `FILE`, or with - from standard input")
}

// convert gives each name another string type, such as the one that a request has for a flag's words.
func convert[To, From ~string](names []From) []To {
	converted := make([]To, len(names))
	for i, name := range names {
		converted[i] = To(name)
	}
	return converted
}
