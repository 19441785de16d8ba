package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/audit"
)

func auditCommand(a *app) *cobra.Command {
	var request audit.AuditRequest
	var skip []string
	var format string
	command := &cobra.Command{
		Use:   "audit [RANGE]",
		Short: "Judge the history, and sum up what the ticks prove",
		Long: `Judge every commit of RANGE (default: all of HEAD's history) that touches a plan, name those
that break a rule, and sum up the ticks by their labels. It needs no hook. It exits 1
while a fault stands; one that a later commit adopts or takes back is only named.
Without notch.toml it lists the ticked tasks that have no implementation log.`,
		Example: "  notch audit\n  notch audit origin/main..HEAD --rerun --format github",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Range = args[0]
			}
			request.Skip = convert[state.Gate](skip)
			if !command.Flags().Changed("base-checks") {
				request.BaseChecks = request.Rerun && format == "github"
			}
			return printAudit(command.Context(), a, request, format)
		},
	}
	command.Flags().BoolVar(&request.Rerun, "rerun", false, "run the checks afresh, on a temporary checkout of the tip")
	command.Flags().BoolVar(&request.BaseChecks, "base-checks", false,
		"with --rerun, also run the checks that RANGE changes, as they were before it; on with --format github")
	command.Flags().StringSliceVar(&skip, "skip", nil,
		"with --rerun, leave out a `CHECK`: setup, lint, build, integration, task or format")
	command.Flags().StringVar((*string)(&request.Require), "require", "",
		"fail on a tick of the range below `LABEL`: proven, checked, overridden, waived, manual or stale")
	command.Flags().StringVar(&format, "format", "text",
		"the `FORMAT`: text, or github for annotations in GitHub Actions")
	return command
}

func printAudit(ctx context.Context, a *app, request audit.AuditRequest, format string) error {
	c := a.console
	annotate := format == "github"
	switch {
	case !annotate && format != "text":
		return fmt.Errorf("%q is not a format; these are: text, github", format)
	case annotate && c.json:
		return errors.New("--json and --format github cannot both have stdout")
	}
	summary := ""
	if annotate {
		summary = os.Getenv(summaryVariable)
		request.WithProof = summary != ""
		hideJob()
	}
	var result *audit.AuditResult
	repo, err := a.open(ctx)
	if err == nil {
		result, err = audit.Run(ctx, repo.Core, request)
	}
	failure, known := errors.AsType[*state.Error](err)
	switch {
	case annotate && known:
		view.FailureForGitHub(c.stdout, failure)
		c.failWith(failure)
	case err != nil:
		return err
	case annotate:
		view.AuditForGitHub(c.stdout, result)
		c.failWith(result.Failure)
		if summary != "" {
			return writeSummary(summary, result)
		}
	default:
		replyAssessed(c, result, &result.Assessment, view.Audit)
	}
	return nil
}

// summaryVariable names the file that GitHub shows as the job's summary.
const summaryVariable = "GITHUB_STEP_SUMMARY"

// hideJob removes the GitHub job's tokens and control files from the environment, since the checks run a pull request's
// own code.
func hideJob() {
	for _, name := range []string{summaryVariable, "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE"} {
		_ = os.Unsetenv(name)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ACTIONS_") {
			_ = os.Unsetenv(name)
		}
	}
}

func writeSummary(path string, result *audit.AuditResult) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(view.AuditSummary(result))
	return errors.Join(err, file.Close())
}
