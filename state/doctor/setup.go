package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
	"github.com/notch/notch/state/setup"
)

// examineGit reports whether there is a repository, and a git that can be asked about it.
func (e *examination) examineGit(ctx context.Context) bool {
	r := e.repo
	var err error
	if e.Git, err = r.GitVersion(ctx); e.addError(reply.SeverityError, err) || e.addError(reply.SeverityError, r.RequireRepository()) {
		return false
	}
	if e.addError(reply.SeverityError, r.Here.RequireOwn()) {
		return false
	}
	// git refuses a repository that it distrusts or cannot read.
	if e.head, err = r.Home.AskHead(ctx); e.addError(reply.SeverityError, err) {
		return false
	}
	_, err = r.Home.Config().UserName(ctx)
	e.addError(reply.SeverityError, err)
	_, err = r.HomeHead(ctx)
	e.addError(reply.SeverityWarning, err)
	e.addError(reply.SeverityWarning, r.Home.IndexLocked())
	if r.HasConfig {
		unlock, _, err := r.TryLock("doctor")
		if unlock(); err != nil {
			e.add(Problem{
				Severity: reply.SeverityError, Code: errcode.GitDirReadOnly, Fix: "ls -ld " + shell.Quote(r.Home.CommonDir),
				Message: fmt.Sprintf("only reading commands work here, since notch cannot write under the git directory: %v", err),
			})
		}
	}
	return true
}

func (e *examination) examineConfig(ctx context.Context) {
	r := e.repo
	if !r.HasConfig {
		e.add(Problem{Severity: reply.SeverityError, Code: errcode.NotInitialized, Message: "there is no " + config.FileName + " in " + r.Home.Root, Fix: "notch init"})
		return
	}
	if e.addError(reply.SeverityError, r.ConfigErr) {
		return
	}
	governed, err := r.GovernedPlans()
	if e.addError(reply.SeverityError, err) {
		return
	}
	for _, note := range setup.IdleOverrides(r, store.Choice{Governed: governed}) {
		e.add(Problem{Severity: reply.SeverityWarning, Code: errcode.IdleOverride, Message: note, Fix: "correct or remove that table in " + config.FileName})
	}
	patterns, err := store.DetectPlans(ctx, r)
	e.addError(reply.SeverityWarning, err)
	for _, pattern := range patterns {
		found, _ := r.Discover(pattern)
		if i := slices.IndexFunc(found, func(l plan.Location) bool { return !slices.Contains(governed, l) && store.HasTasks(r, l) }); i >= 0 {
			e.add(Problem{
				Severity: reply.SeverityWarning, Code: errcode.UngovernedPlan, Message: "neither the hooks nor audit guard " + found[i].File,
				Fix: store.GovernFix(pattern),
			})
		}
	}
}

// examineChecks looks at the settings of each plan, or with no plan at those that a new one would get.
func (e *examination) examineChecks(ctx context.Context, ledgers []*store.Snapshot) {
	if !e.repo.HasConfig {
		return
	}
	folder, _ := disk.Within(e.repo.Here.Root, e.repo.Dir)
	detected := config.Detect(os.DirFS(e.repo.Home.Root), folder)
	if len(ledgers) == 0 {
		ledgers = []*store.Snapshot{store.WithoutPlan(e.repo, "new", e.repo.Config.For(""))}
	}
	var checks []flow.Check
	for _, s := range ledgers {
		if s.Settings.Checks.Test == "" {
			reasons := append([]string{"there is no test command, and no task can be proven without one"}, detected.Unread...)
			e.add(Problem{
				Severity: reply.SeverityError, Code: errcode.NoChecks, Message: strings.Join(reasons, "; "),
				Fix: "notch init --test " + shell.Quote(cmp.Or(detected.Checks.Test, "COMMAND")),
			})
		}
		if _, inside := disk.Within(e.repo.Home.Root, worktree.RootDir(s)); inside && s.UsesWorktrees() && len(detected.Nested) > 0 {
			e.add(Problem{
				Severity: reply.SeverityWarning, Code: errcode.NestedWorktrees, Message: "worktrees inside the repository confuse " + prose.SomeOf(detected.Nested),
				Fix: fmt.Sprintf(`set worktree_dir = "../%s-worktrees" in %s`, shell.Prose(filepath.Base(e.repo.Home.Root)), config.FileName),
			})
		}
		for _, name := range append(runner.RerunOrder(), flow.CheckSmoke, flow.E2ESetup, flow.CheckE2E, flow.E2ETeardown) {
			if c := (flow.Check{Name: name, Command: runner.Configured(s.Settings, name)}); c.Command != "" && !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	e.examinePrograms(ctx, checks)
}

func (e *examination) examinePrograms(ctx context.Context, checks []flow.Check) {
	var programs []string
	for _, c := range checks {
		programs = append(programs, check.Programs(c.Command)...)
	}
	absent, err := check.Absent(ctx, programs)
	if err != nil {
		e.add(Problem{Severity: reply.SeverityError, Code: errcode.NoBash, Message: fmt.Sprintf("checks run in bash, which cannot be started: %v", err), Fix: "install bash, and put it on PATH"})
	}
	for _, c := range checks {
		for _, program := range check.Programs(c.Command) {
			if slices.Contains(absent, program) {
				e.add(Problem{
					Severity: reply.SeverityWarning, Code: errcode.ProgramMissing, Message: fmt.Sprintf("check %s runs %s, which is not on PATH", c.Name, program),
					Fix: fmt.Sprintf("install %s, or change the command in %s", shell.Operand(program), config.FileName),
				})
			}
		}
	}
}
