package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print notch's version",
		Example: "  notch version --json",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			result := &view.VersionResult{Reply: state.Reply{Next: []string{"notch --help"}}, Version: "(devel)", Go: runtime.Version()}
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				result.Version = info.Main.Version
			}
			reply(a, result, view.Version)
		},
	}
}
