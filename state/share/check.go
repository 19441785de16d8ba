package share

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/trial"
)

// syncID takes the place of a task ID in the paths of a sync's output.
const syncID plan.ID = "_sync"

// syncPass records the last commit that passed a sync's checks, and which checks those were.
type syncPass struct {
	Commit git.OID          `json:"commit"`
	Checks []evidence.Check `json:"checks"`
}

func syncPassNote(r *repo.Repo) string { return r.Private("claims", "passed.json") }

// passedBefore returns the last commit on which a sync has seen these checks pass, or "".
func passedBefore(r *repo.Repo, settings config.Settings) git.OID {
	last, found := disk.ReadNote[syncPass](syncPassNote(r))
	if !found || !slices.Equal(last.Checks, syncChecks(settings)) {
		return ""
	}
	return last.Commit
}

// syncChecks returns the checks that a sync runs, in their order.
func syncChecks(settings config.Settings) []evidence.Check {
	return runner.ConfiguredChecks(settings,
		evidence.CheckSetup, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild, evidence.OwnChecks)
}

// checkMerge runs the checks on a merge of code from both sides, before home moves to it.
func (s *syncRun) checkMerge(ctx context.Context, merged mergeResult) error {
	merge := merged.commit
	settings := s.settingsAfter(ctx, merge)
	if passed := passedBefore(s.snapshot.Repo, settings); passed != "" && !s.differInCode(ctx, passed, merge) {
		return nil
	}
	if settings.Checks.Test == "" && s.toBase.mayRewrite() {
		return nil // the forge would make this merge anyway
	}
	if settings.Checks.Test == "" {
		return noTestForMerge()
	}
	if err := s.check(ctx, merge, settings); err != nil || !reply.AnyFailed(s.Checks) {
		return err
	}
	what := "the code of this clone and of " + s.Remote + " fails together, so nothing is merged or pushed"
	return s.refuseFailed(what, s.mergeByHand(merged.with))
}

// requireChecked refuses the push of code that fails the checks. It runs them unless they have passed on that code.
// merges holds the subjects of the merge commits that the push would carry.
func (s *syncRun) requireChecked(ctx context.Context, ours, theirs git.OID, merges []string) error {
	settings := s.settingsAfter(ctx, ours)
	known, err := s.knownCode(ctx, ours, theirs, settings)
	if err != nil || known.covers(ctx, ours) {
		return err
	}
	isUsers := func(subject string) bool { return !strings.HasPrefix(subject, message.OwnPrefix) }
	byHand := slices.ContainsFunc(merges, isUsers)
	if settings.Checks.Test == "" && theirs != "" && byHand && !s.toBase.mayRewrite() {
		return noTestForMerge()
	}
	if settings.Checks.Test == "" {
		s.snapshot.Note("%s has no test, so no test has run on the code that is pushed.", config.FileName)
	}
	if len(syncChecks(settings)) == 0 {
		return nil
	}
	if err := s.check(ctx, ours, settings); err != nil || !reply.AnyFailed(s.Checks) {
		return err
	}
	if untested, err := s.hasNoTestsYet(ctx, theirs, settings); err != nil || untested {
		return err
	}
	if byHand {
		return s.refuseFailed("the code that was merged by hand fails, so nothing is pushed", s.again)
	}
	return s.refuseFailed("the code on "+s.Branch+" fails its checks, so nothing is pushed", s.again)
}

// hasNoTestsYet reports whether the checks failed only because there are no tests, and the remote's code has none
// either.
func (s *syncRun) hasNoTestsYet(ctx context.Context, theirs git.OID, settings config.Settings) (bool, error) {
	foundNone := func(checks []reply.Check) bool { return checks[len(checks)-1].Outcome == reply.OutcomeNoTests }
	if !foundNone(s.Checks) || theirs == "" {
		return foundNone(s.Checks), nil
	}
	before, err := s.runChecksOn(ctx, theirs, settings)
	return err == nil && foundNone(before), err
}

func noTestForMerge() error {
	return fault.Refused(errcode.NoChecks,
		"code from two clones has met, and there is no test to try it with: set checks.test in notch.toml").
		WithFix("notch init --test COMMAND")
}

func (s *syncRun) refuseFailed(what, fix string) error {
	last := s.Checks[len(s.Checks)-1]
	refusal := fault.Refused(errcode.CheckFailed, "%s: see check %s. Mend it in a commit of your own, then run `%s`",
		what, last.Name, s.again).WithFix("%s", fix)
	return reply.Detailed(refusal, reply.ErrorDetails{Checks: s.Checks})
}

// settingsAfter returns the settings that home has once it holds the commit, which may bring other checks.
func (s *syncRun) settingsAfter(ctx context.Context, commit git.OID) config.Settings {
	blobs := s.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	text, err := blobs.At(commit)(config.FileName)
	if err != nil {
		return s.snapshot.Settings
	}
	if before, _ := blobs.At(s.startCommit)(config.FileName); bytes.Equal(before, text) {
		return s.snapshot.Settings
	}
	file, err := config.Parse(text)
	if err != nil {
		return s.snapshot.Settings
	}
	return settingsWithRemote(s.snapshot.Repo, file)
}

// check puts the results of the checks on a commit into s.Checks, and notes a pass for later syncs.
func (s *syncRun) check(ctx context.Context, commit git.OID, settings config.Settings) (err error) {
	s.Checks, err = s.runChecksOn(ctx, commit, settings)
	if err != nil || reply.AnyFailed(s.Checks) {
		return err
	}
	pass := syncPass{Commit: commit, Checks: syncChecks(settings)}
	if err := disk.WriteNote(syncPassNote(s.snapshot.Repo), pass); err != nil {
		return err
	}
	return os.RemoveAll(s.snapshot.Local.OutputDir(syncID))
}

// runChecksOn runs the checks in a check tree, up to the first that fails.
func (s *syncRun) runChecksOn(ctx context.Context, commit git.OID, settings config.Settings) ([]reply.Check, error) {
	rerun, err := trial.RerunOf(ctx, s.snapshot.Repo, commit)
	if err != nil {
		return nil, err
	}
	rerun.MayOwe = true
	job := runner.Job{Snapshot: s.snapshot, ID: syncID, Settings: settings, Work: s.snapshot.Repo.Home}
	tree, err := checktree.Lease(ctx, job)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	setup, err := tree.Hold(ctx, commit, "")
	if err != nil {
		return nil, err
	}
	var results []reply.Check
	if setup != nil {
		results = append(results, setup.Report)
	}
	for _, c := range syncChecks(settings) {
		if c.Name == evidence.CheckSetup || reply.AnyFailed(results) {
			continue
		}
		ran, err := tree.Run(ctx, c, 0)
		if err != nil {
			return nil, err
		}
		if err := rerun.Judge(ctx, s.snapshot, &ran); err != nil {
			return nil, err
		}
		results = append(results, ran.Report)
	}
	return results, nil
}
