package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/guard"
)

func setupCommand(a *app) *cobra.Command {
	var remove bool
	var options host.Options
	command := &cobra.Command{
		Use:   "setup " + strings.Join(host.Names(), "|"),
		Short: "Teach an agent host to use notch in this repository",
		Long: `Add a section to AGENTS.md, a skill, a worker and a reviewer, and the host's hooks. What is yours
is kept, nothing is committed, and it is safe to repeat. The hooks call notch from the host's PATH.
No permission is granted without --allow.`,
		Example: "  notch setup claude --allow\n  notch setup codex --remove",
		RunE: run(a, func(_ context.Context, repo *state.Repo, args []string) (*view.SetupResult, error) {
			scope := guard.Scope(repo.Core)
			options.WorktreeDir = scope.WorktreeDir
			change := func(dir string, name host.Name) (*host.Changes, error) {
				return host.SetupWith(dir, name, options)
			}
			if remove {
				change = host.Remove
			}
			changes, err := change(scope.Root, host.Name(strings.Join(args, "")))
			if err != nil {
				return nil, err
			}
			after := state.Reply{Notes: changes.Advice}
			switch {
			case remove:
				after.Next = []string{"git status --short"}
			case scope.Governed:
				after.Next = []string{"notch next"}
			default:
				after.Next = []string{"notch init"}
				after.Notes = append(after.Notes, "The hooks do nothing until there is a notch.toml.")
			}
			return &view.SetupResult{Reply: after, Changes: changes}, nil
		}, view.Setup),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: host.Names(),
	}
	command.Flags().BoolVar(&remove, "remove", false, "take out what setup added, and keep the rest")
	command.Flags().BoolVar(&options.Allow, "allow", false, "let the host run notch's own commands with no prompt")
	command.MarkFlagsMutuallyExclusive("allow", "remove")
	return command
}
