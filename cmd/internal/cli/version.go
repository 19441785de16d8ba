package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print notch's version",
		Example: "  notch version --json",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			result := &view.VersionResult{Version: "(devel)", Go: runtime.Version()}
			result.Next = []string{"notch --help"}
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				result.Version = info.Main.Version
			}
			reply(a.console, result, view.Version)
		},
	}
}
