package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/state"
)

func (a *app) setup() *cobra.Command {
	var remove bool
	command := &cobra.Command{
		Use:   "setup " + strings.Join(host.Names(), "|"),
		Short: "Teach an agent host to use notch in this repository",
		Long: `Add a section to AGENTS.md, a skill, a worker and a reviewer, and the host's hooks. What is yours
is kept, nothing is committed, and it is safe to repeat. The hooks call notch from the host's PATH.`,
		Example: "  notch setup claude\n  notch setup codex --remove",
		RunE: run(a, func(_ context.Context, repo *state.Repo, args []string) (*view.HostChanged, error) {
			change, guarded := host.Setup, repo.HookScope()
			if remove {
				change = host.Remove
			}
			changes, err := change(guarded.Root, host.Name(strings.Join(args, "")))
			if err != nil {
				return nil, err
			}
			reply := state.Reply{Next: []string{"git status --short"}, Notes: changes.Advice}
			if !remove && !guarded.Governed {
				reply.Next, reply.Notes = []string{"notch init"}, append(reply.Notes, "The hooks do nothing until there is a notch.toml.")
			} else if !remove {
				reply.Next = []string{"notch next"}
			}
			return &view.HostChanged{Reply: reply, Changes: changes}, nil
		}, view.Host),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: host.Names(),
	}
	command.Flags().BoolVar(&remove, "remove", false, "take out what setup added, and keep the rest")
	return command
}

func (a *app) hooksAgent() *cobra.Command {
	return &cobra.Command{
		Use:   "agent " + strings.Join(host.Names(), "|"),
		Short: "Be an agent host's hook: this is what `notch setup` has it call",
		Long: `Read one event of the host's on stdin, and answer in the host's JSON, or not at all. Input that
cannot be judged gets a line on stderr and exit 0, so that it blocks nothing.`,
		Example:   `  echo '{"hook_event_name":"SessionStart"}' | notch hooks agent claude`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: host.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			hook, err := host.NewHook(host.Name(args[0]))
			if err != nil {
				return err
			}
			_, hook.Driven = os.LookupEnv("NOTCH_RESULT")
			hook.Options, hook.Say = a.chosen(), view.Advice
			var input io.Reader = a.stdin
			if !a.piped() {
				input = strings.NewReader("")
			}
			if err := hook.Answer(input, a.stdout); err != nil {
				fmt.Fprintf(a.stderr, "%s: let pass: %v\n", command.CommandPath(), err)
			}
			return nil
		},
	}
}
