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

func (a *app) setup() *cobra.Command {
	var remove bool
	command := &cobra.Command{
		Use:   "setup " + strings.Join(host.Names(), "|"),
		Short: "Teach an agent host to use notch in this repository",
		Long: `Add a section to AGENTS.md, a skill, a worker and a reviewer, and the host's hooks. What is yours
is kept, nothing is committed, and it is safe to repeat. The hooks call notch from the host's PATH.`,
		Example: "  notch setup claude\n  notch setup codex --remove",
		RunE: run(a, func(_ context.Context, repo *state.Repo, args []string) (*view.SetupResult, error) {
			change, scope := host.Setup, guard.Scope(repo.Core)
			if remove {
				change = host.Remove
			}
			changes, err := change(scope.Root, host.Name(strings.Join(args, "")))
			if err != nil {
				return nil, err
			}
			reply := state.Reply{Next: []string{"git status --short"}, Notes: changes.Advice}
			if !remove && !scope.Governed {
				reply.Next, reply.Notes = []string{"notch init"}, append(reply.Notes, "The hooks do nothing until there is a notch.toml.")
			} else if !remove {
				reply.Next = []string{"notch next"}
			}
			return &view.SetupResult{Reply: reply, Changes: changes}, nil
		}, view.Setup),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: host.Names(),
	}
	command.Flags().BoolVar(&remove, "remove", false, "take out what setup added, and keep the rest")
	return command
}
