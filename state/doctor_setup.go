package state

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// examineGit reports whether there is a repository, and a git that can be asked about it.
func (e *examination) examineGit() bool {
	r := e.repo
	var err error
	if e.Git, err = r.gitVersion(); e.addError(SeverityError, err) || e.addError(SeverityError, r.requireRepository()) {
		return false
	}
	if e.addError(SeverityError, r.here.RequireOwn()) {
		return false
	}
	// git refuses a repository that it distrusts or cannot read.
	if e.head, err = r.home.AskHead(); e.addError(SeverityError, err) {
		return false
	}
	_, err = r.home.UserName()
	e.addError(SeverityError, err)
	_, err = r.homeHead()
	e.addError(SeverityWarning, err)
	e.addError(SeverityWarning, r.home.IndexLocked())
	if r.hasConfig {
		unlock, _, err := r.tryLock("doctor")
		if unlock(); err != nil {
			e.add(Problem{
				Severity: SeverityError, Code: "git_dir_read_only", Fix: "ls -ld " + shell.Quote(r.home.CommonDir),
				Message: fmt.Sprintf("only reading commands work here, since notch cannot write under the git directory: %v", err),
			})
		}
	}
	return true
}

func (e *examination) examineConfig() {
	r := e.repo
	if !r.hasConfig {
		e.add(Problem{Severity: SeverityError, Code: "not_initialized", Message: "there is no " + config.FileName + " in " + r.home.Root, Fix: "notch init"})
		return
	}
	if e.addError(SeverityError, r.configErr) {
		return
	}
	governed, err := r.governedPlans()
	if e.addError(SeverityError, err) {
		return
	}
	for _, note := range r.idleOverrides(choice{governed: governed}) {
		e.add(Problem{Severity: SeverityWarning, Code: "idle_override", Message: note, Fix: "correct or remove that table in " + config.FileName})
	}
	patterns, err := r.detectPlans()
	e.addError(SeverityWarning, err)
	for _, pattern := range patterns {
		found, _ := r.discover(pattern)
		if i := slices.IndexFunc(found, func(l plan.Location) bool { return !slices.Contains(governed, l) && r.hasTasks(l) }); i >= 0 {
			e.add(Problem{
				Severity: SeverityWarning, Code: "ungoverned_plan", Message: "neither the hooks nor audit guard " + found[i].File,
				Fix: governFix(pattern),
			})
		}
	}
}

// examineChecks looks at the settings of each plan, or with no plan at those that a new one would get.
func (e *examination) examineChecks(ledgers []*ledger) {
	if !e.repo.hasConfig {
		return
	}
	folder, _ := within(e.repo.here.Root, e.repo.dir)
	detected := config.Detect(os.DirFS(e.repo.home.Root), folder)
	if len(ledgers) == 0 {
		ledgers = []*ledger{{repo: e.repo, settings: e.repo.config.For(""), workflow: &flow.Workflow{Worktrees: true}}}
	}
	var checks []flow.Check
	for _, l := range ledgers {
		if l.settings.Checks.Test == "" {
			reasons := append([]string{"there is no test command, and no task can be proven without one"}, detected.Unread...)
			e.add(Problem{
				Severity: SeverityError, Code: "no_checks", Message: strings.Join(reasons, "; "),
				Fix: "notch init --test " + shell.Quote(cmp.Or(detected.Checks.Test, "COMMAND")),
			})
		}
		if _, inside := within(e.repo.home.Root, l.worktreeDir()); inside && l.usesWorktrees() && len(detected.Nested) > 0 {
			e.add(Problem{
				Severity: SeverityWarning, Code: "nested_worktrees", Message: "worktrees inside the repository confuse " + someOf(detected.Nested),
				Fix: fmt.Sprintf(`set worktree_dir = "../%s-worktrees" in %s`, shell.Prose(filepath.Base(e.repo.home.Root)), config.FileName),
			})
		}
		for _, name := range append(rerunOrder(), flow.CheckSmoke, flow.E2ESetup, flow.CheckE2E, flow.E2ETeardown) {
			if c := (flow.Check{Name: name, Command: configured(l.settings, name)}); c.Command != "" && !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	e.examinePrograms(checks)
}

func (e *examination) examinePrograms(checks []flow.Check) {
	var programs []string
	for _, c := range checks {
		programs = append(programs, check.Programs(c.Command)...)
	}
	absent, err := check.Absent(programs)
	if err != nil {
		e.add(Problem{Severity: SeverityError, Code: "no_bash", Message: fmt.Sprintf("checks run in bash, which cannot be started: %v", err), Fix: "install bash, and put it on PATH"})
	}
	for _, c := range checks {
		for _, program := range check.Programs(c.Command) {
			if slices.Contains(absent, program) {
				e.add(Problem{
					Severity: SeverityWarning, Code: "program_missing", Message: fmt.Sprintf("check %s runs %s, which is not on PATH", c.Name, program),
					Fix: fmt.Sprintf("install %s, or change the command in %s", shell.Operand(program), config.FileName),
				})
			}
		}
	}
}
