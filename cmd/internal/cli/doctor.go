package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks"
	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/doctor"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/guard"
)

func doctorCommand(a *app) *cobra.Command {
	var request doctor.DoctorRequest
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong with this installation, and how to fix it",
		Long: `Examine git, notch.toml, the checks, the hooks, the marks against the journals, the worktrees and
the claims. It runs no check without --checks. It exits 1 on an error, and 0 when there are only warnings.`,
		Example: "  notch doctor\n  notch doctor --checks\n  notch doctor --fix",
		Args:    cobra.NoArgs,
		RunE: present(a, func(ctx context.Context, repo *state.Repo, _ []string) (*doctor.DoctorResult, error) {
			request.Hooks = func() ([]doctor.Problem, error) { return examineHooks(repo, a.options.Dir, request.Fix) }
			return doctor.Examine(ctx, repo.Core, request)
		}, func(result *doctor.DoctorResult) {
			replyAssessed(a.console, result, &result.Assessment, view.Doctor)
		}),
	}
	command.Flags().BoolVar(&request.Fix, "fix", false, "make the repairs that lose nothing")
	command.Flags().BoolVar(&request.Checks, "checks", false,
		"try each check once, on the last commit, in a check tree")
	command.Flags().DurationVar(&request.Idle, "idle", doctor.DefaultIdle,
		"name a claim that has shown no sign of work for this `DURATION`, such as 90m or 48h")
	return command
}

// examineHooks gives the hooks' problems as doctor's. One counts as fixed when installing has made it go away.
func examineHooks(repo *state.Repo, dir string, fix bool) ([]doctor.Problem, error) {
	before, err := hooks.Inspect(dir)
	if err != nil {
		return nil, err
	}
	after := before
	if fix && slices.ContainsFunc(before.Problems, func(p hooks.Problem) bool { return p.Repairable }) {
		if _, err := installHooks(repo, hooks.InstallRequest{}); err != nil {
			return nil, err
		}
		after, err = hooks.Inspect(dir)
		if err != nil {
			return nil, err
		}
	}
	var problems []doctor.Problem
	for _, p := range before.Problems {
		if !slices.ContainsFunc(after.Problems, func(left hooks.Problem) bool { return left.Code == p.Code }) {
			fixed := hookProblem(before, p)
			fixed.Fixed = true
			problems = append(problems, fixed)
		}
	}
	for _, p := range after.Problems {
		left := hookProblem(after, p)
		left.Fixable = left.Fixable && !fix
		problems = append(problems, left)
	}
	return append(problems, hostProblems(repo)...), nil
}

func hostProblems(repo *state.Repo) []doctor.Problem {
	if !host.CodexSkipsGuard(guard.Scope(repo.Core).Root) {
		return nil
	}
	return []doctor.Problem{{
		Severity: state.SeverityWarning, Code: errcode.HookUntrusted, Fix: "notch doctor",
		Message: "Codex skips notch's hooks, in silence, until a person trusts them: start codex, and open /hooks",
	}}
}

func hookProblem(status *hooks.Status, p hooks.Problem) doctor.Problem {
	problem := doctor.Problem{
		Severity: state.SeverityWarning, Code: errcode.Code(p.Code),
		Message: p.Message, Fix: p.Fix, Lines: p.Lines, Fixable: p.Repairable,
	}
	// The user may have chosen to install no hooks. Hooks that git skips for any other reason are an error.
	if !status.On && p.Code != hooks.CodeNotInstalled {
		problem.Severity = state.SeverityError
	}
	return problem
}
