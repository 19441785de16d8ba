package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks"
	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/doctor"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/guard"
)

func hooksCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "hooks",
		Short: "Install, remove or inspect the git hooks",
		Long: `The git hooks refuse a commit that breaks a plan's rules. Your own hooks keep running, and
git's configuration is never written. With no subcommand, this shows their status.`,
		Example: "  notch hooks status\n  notch hooks install --strict\n  notch hooks uninstall",
		Args:    cobra.NoArgs,
	}
	status := hooksStatusCommand(a)
	command.RunE = status.RunE
	command.AddCommand(
		hooksInstallCommand(a), hooksUninstallCommand(a), status, hooksRunCommand(a), hooksAgentCommand(a))
	return command
}

func hooksInstallCommand(a *app) *cobra.Command {
	request := hooks.InstallRequest{EditTracked: true}
	command := &cobra.Command{
		Use:   "install",
		Short: "Install the hooks beside any that are there",
		Long: `Install the hooks beside any that are there. With husky it adds a marked block to the scripts in
.husky; with lefthook, or another core.hooksPath, it prints the lines to add. It is safe to repeat.`,
		Example: "  notch hooks install\n  notch hooks install --strict",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*view.HooksInstalled, error) {
			installation, err := installHooks(repo, request)
			if err != nil {
				return nil, err
			}
			after := view.AfterHooks(installation.Status, guard.Scope(repo.Core))
			return &view.HooksInstalled{Reply: after, InstallResult: installation}, nil
		}, view.HooksInstall),
	}
	command.Flags().BoolVar(&request.Strict, "strict", false,
		"also judge every move of a branch, which --no-verify does not skip")
	return command
}

// installHooks fills in what the request needs to know of this machine and this repository.
func installHooks(repo *state.Repo, request hooks.InstallRequest) (*hooks.InstallResult, error) {
	program, err := ownPath()
	if err != nil {
		return nil, &state.Error{
			Exit: state.ExitBadInput, Code: errcode.HookNotInstalled,
			Message: "notch cannot tell where it lies: " + err.Error(), Fix: "notch hooks install",
		}
	}
	scope := guard.Scope(repo.Core)
	request.Root = scope.Root
	request.Plans = scope.Patterns
	request.Program = program
	return hooks.Install(request)
}

// ownPath prefers the name that PATH has for this program:
// a package manager's link outlives an upgrade, and its target does not.
func ownPath() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		listed := filepath.Join(folder, "notch")
		if target, _ := filepath.EvalSymlinks(listed); filepath.IsAbs(listed) && target == program {
			return listed, nil
		}
	}
	return program, nil
}

func hooksUninstallCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the hooks, and put yours back as they were",
		Example: "  notch hooks uninstall",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*view.HooksRemoved, error) {
			removal, err := hooks.Uninstall(guard.Scope(repo.Core).Root)
			if err != nil {
				return nil, err
			}
			notes, err := doctor.ClearCache(repo.Core)
			after := state.Reply{Next: []string{"notch hooks status"}, Notes: notes}
			return &view.HooksRemoved{Reply: after, UninstallResult: removal}, err
		}, view.HooksUninstall),
	}
}

func hooksStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Say whether the hooks run in this checkout, and if not, why",
		Example: "  notch hooks status",
		Args:    cobra.NoArgs,
		RunE: run(a, func(_ context.Context, repo *state.Repo, _ []string) (*view.HooksInspected, error) {
			status, err := hooks.Inspect(a.options.Dir)
			if err != nil {
				return nil, err
			}
			return &view.HooksInspected{Reply: view.AfterHooks(status, guard.Scope(repo.Core)), Status: status}, nil
		}, view.HooksStatus),
	}
}

func hooksRunCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "run HOOK [ARG...]",
		Short: "Be the hook: this is what git, or a hook manager, calls",
		Long: `Judge what git is about to do, and print nothing unless it is refused. HOOK is pre-commit,
pre-merge-commit, prepare-commit-msg or reference-transaction, which reads git's lines on stdin.`,
		Example: "  notch hooks run pre-commit",
		Args:    cobra.MinimumNArgs(1),
		RunE: run(a, func(ctx context.Context, repo *state.Repo, args []string) (*guard.CheckResult, error) {
			result, err := hooks.Run(ctx, repo, hooks.Name(args[0]), args[1:], a.console.stdin)
			if err == nil {
				result.Reply = state.Reply{}
			}
			return result, err
		}, func(*view.Text, *guard.CheckResult) {}),
	}
}

func hooksAgentCommand(a *app) *cobra.Command {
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
			_, hook.Driven = os.LookupEnv(driver.ResultVariable)
			hook.Confinement = host.Confinement{
				Tree: os.Getenv(driver.TreeVariable), ResultFile: os.Getenv(driver.ResultVariable),
			}
			hook.Options = a.chosen()
			hook.Say = view.Advice
			var input io.Reader = a.console.stdin
			if !a.console.piped() {
				input = strings.NewReader("")
			}
			if err := hook.Answer(input, a.console.stdout); err != nil {
				fmt.Fprintf(a.console.stderr, "%s: let pass: %v\n", command.CommandPath(), err)
			}
			return nil
		},
	}
}
