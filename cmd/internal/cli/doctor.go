package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/hooks"
	"github.com/notch/notch/state"
)

func (a *app) doctor() *cobra.Command {
	var request state.DoctorRequest
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong with this installation, and how to fix it",
		Long: `Examine git, notch.toml, the checks, the hooks, the marks against the journals, the worktrees and
the claims. It runs no check. It exits 1 on an error, and 0 when there are only warnings.`,
		Example: "  notch doctor\n  notch doctor --fix",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			repo, err := a.open()
			if err != nil {
				return err
			}
			request.Hooks = func() ([]state.Problem, error) { return a.examineHooks(repo, request.Fix) }
			checkup, err := repo.Doctor(command.Context(), request)
			if err == nil {
				judged(a, checkup, &checkup.Assessment, view.Checkup)
			}
			return err
		},
	}
	command.Flags().BoolVar(&request.Fix, "fix", false, "make the repairs that lose nothing")
	command.Flags().DurationVar(&request.Idle, "idle", state.DefaultIdle, "name a claim that has shown no sign of work for this `DURATION`, such as 90m or 48h")
	return command
}

// examineHooks gives the hooks' problems as symptoms. One counts as fixed when installing has made it go away.
func (a *app) examineHooks(repo *state.Repo, fix bool) ([]state.Problem, error) {
	before, err := hooks.Inspect(a.options.Dir)
	if err != nil {
		return nil, err
	}
	after := before
	if fix && slices.ContainsFunc(before.Problems, func(p hooks.Problem) bool { return p.Repairable }) {
		if _, err := a.installHooks(repo, hooks.InstallRequest{}); err != nil {
			return nil, err
		}
		if after, err = hooks.Inspect(a.options.Dir); err != nil {
			return nil, err
		}
	}
	var symptoms []state.Problem
	for _, p := range before.Problems {
		if !slices.ContainsFunc(after.Problems, func(left hooks.Problem) bool { return left.Code == p.Code }) {
			fixed := hookSymptom(before, p)
			fixed.Fixed = true
			symptoms = append(symptoms, fixed)
		}
	}
	for _, p := range after.Problems {
		left := hookSymptom(after, p)
		left.Fixable = left.Fixable && !fix
		symptoms = append(symptoms, left)
	}
	return symptoms, nil
}

func hookSymptom(status *hooks.Status, p hooks.Problem) state.Problem {
	s := state.Problem{Severity: state.SeverityWarning, Code: state.Code(p.Code), Message: p.Message, Fix: p.Fix, Lines: p.Lines, Fixable: p.Repairable}
	// Having no hook may be a choice. One that git passes over is not.
	if !status.On && p.Code != hooks.CodeNotInstalled {
		s.Severity = state.SeverityError
	}
	return s
}
