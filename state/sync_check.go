package state

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// syncID stands for a sync where a task's ID would.
const syncID plan.ID = "_sync"

// check runs setup, lint and test on a commit, in a worktree of its own, unless this sync has seen the same code pass.
func (s *syncRun) check(ctx context.Context, commit git.OID, otherwise string) error {
	if s.passed != "" && !s.differInCode(s.passed, commit) {
		return nil
	}
	if s.settings.Checks.Test == "" {
		return fault.New(fault.Refused, "no_checks", "code from two clones has met, and there is no test to try it with: set checks.test in notch.toml").WithFix("notch init --test COMMAND")
	}
	trial := &checkTree{ledger: s.ledger, id: syncID, folder: "sync"}
	defer trial.removeTree()
	if err := trial.addTree(ctx, commit); err != nil {
		return err
	}
	if err := trial.copyIn(trial.tree, syncID); err != nil {
		return err
	}
	s.Checks = nil
	for _, name := range []flow.CheckName{flow.CheckSetup, flow.CheckLint, flow.CheckTest} {
		if configured(s.settings, name) == "" {
			continue
		}
		ran, err := s.runCheck(ctx, trial.tree, syncID, flow.Check{Name: name, Command: configured(s.settings, name)}, s.settings, 0)
		if s.Checks = append(s.Checks, ran.report); err != nil {
			return err
		} else if failed(s.Checks) {
			refusal := fault.New(fault.Refused, "check_failed", "%s: see check %s. Mend it in a commit of your own, then sync", otherwise, name).WithFix("%s", s.mergeByHand())
			return detailed(refusal, ErrorDetails{Checks: s.Checks})
		}
	}
	s.passed = commit
	return os.RemoveAll(s.outputDir(syncID))
}

// checkHandMerges runs the checks before the push of code that was merged without them.
func (s *syncRun) checkHandMerges(ctx context.Context, ours, theirs git.OID, merges []string) error {
	_, marked := readPrivate[bool](s.repo.private("claims", "unchecked"))
	byHand := slices.ContainsFunc(merges, func(subject string) bool { return !strings.HasPrefix(subject, "chore(notch): ") })
	if theirs == "" || !marked && !byHand || !s.differInCode(theirs, ours) {
		return nil
	}
	err := s.check(ctx, ours, "the code that was merged by hand fails, so nothing is pushed")
	if err != nil && explain(err).Code == "check_failed" {
		explain(err).Fix = "notch sync"
	}
	return err
}

// owesChecks notes whether home holds a merge or a rebase that no check has seen.
func (r *Repo) owesChecks(owed bool) error {
	note := r.private("claims", "unchecked")
	if owed {
		return writePrivate(note, true)
	}
	return os.RemoveAll(note)
}
