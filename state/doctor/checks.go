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
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// examineChecks looks at the settings of each plan, or with no plan at those that a new one would get.
func (e *examination) examineChecks(ctx context.Context, snapshots []*store.Snapshot) {
	if !e.repo.HasConfig {
		return
	}
	folder, _ := disk.Within(e.repo.Here.Root, e.repo.Dir)
	detected := detect.Checks(os.DirFS(e.repo.Home.Root), folder)
	if len(snapshots) == 0 {
		snapshots = []*store.Snapshot{store.WithoutPlan(e.repo, "new", e.repo.Config.For(""))}
	}
	var checks []evidence.Check
	for _, s := range snapshots {
		if s.Settings.Checks.Test == "" {
			const message = "there is no test command, and no task can be proven without one"
			reasons := append([]string{message}, detected.Unread...)
			fix := "notch init --test " + shell.Quote(cmp.Or(detected.Checks.Test, "COMMAND"))
			e.add(errorProblem(errcode.NoChecks, strings.Join(reasons, "; "), fix))
		}
		e.examineNesting(s, detected)
		for _, c := range runner.AllConfigured(s.Settings) {
			if !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	if e.request.Checks {
		e.failOn(e.tryChecks(ctx, snapshots))
	}
	e.examinePrograms(ctx, checks)
}

// examineNesting looks for the user's own tools that would walk into worktrees inside the repository.
func (e *examination) examineNesting(s *store.Snapshot, detected detect.Detected) {
	home := e.repo.Home.Root
	folder, inside := disk.Within(home, worktree.RootDir(s))
	if !inside || !s.UsesWorktrees() {
		return
	}
	for _, advice := range detect.HidingAdvice(os.DirFS(home), folder) {
		e.add(warning(errcode.NestedWorktrees, advice, "notch doctor"))
	}
	if slices.Contains(detected.Nested, "go.work") {
		name := shell.Prose(filepath.Base(home))
		fix := fmt.Sprintf(`set worktree_dir = "../%s-worktrees" in %s`, name, config.FileName)
		e.add(warning(errcode.NestedWorktrees, "worktrees inside the repository confuse go.work", fix))
	}
}

func (e *examination) examinePrograms(ctx context.Context, checks []evidence.Check) {
	var programs []string
	for _, c := range checks {
		programs = append(programs, check.Programs(c.Command)...)
	}
	absent, err := check.Absent(ctx, programs)
	if err != nil {
		message := "checks run in bash, which cannot be started: " + err.Error()
		e.add(errorProblem(errcode.NoBash, message, "install bash, and put it on PATH"))
	}
	for _, c := range checks {
		for _, program := range check.Programs(c.Command) {
			if slices.Contains(absent, program) {
				message := fmt.Sprintf("check %s runs %s, which is not on PATH", c.Name, program)
				fix := fmt.Sprintf("install %s, or change the command in %s", shell.Operand(program), config.FileName)
				e.add(warning(errcode.ProgramMissing, message, fix))
			}
		}
	}
}
