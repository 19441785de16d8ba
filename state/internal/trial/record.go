package trial

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

// Rerun judges the checks of a whole commit, which has no base to compare with. It passes over the failures that the
// commit's completed tasks have recorded.
type Rerun struct {
	// MayOwe lets owed tests fail, as they may in a push.
	MayOwe bool

	repo     *repo.Repo
	commit   git.OID
	standing compare.Standing
	mended   []string
	tests    []results.Test
}

// RerunOf reads the completed tasks of a commit's plans. It includes archived plans, since the failures that they
// recorded may still exist.
func RerunOf(ctx context.Context, r *repo.Repo, commit git.OID) (*Rerun, error) {
	rerun := &Rerun{repo: r, commit: commit}
	var ticks []flow.Task
	err := rerun.eachPlan(ctx, func(s *history.Snapshot) { ticks = append(ticks, s.TicksWithFailures()...) })
	rerun.standing = compare.StandingOf(ticks)
	return rerun, err
}

func (r *Rerun) eachPlan(ctx context.Context, visit func(*history.Snapshot)) error {
	objects, err := revisions.Open(ctx, r.repo.Here)
	if err != nil {
		return err
	}
	defer objects.Close()
	tip, err := objects.Commit(r.commit)
	if err != nil {
		return err
	}
	locations, err := plan.Discover(tip.Files, withArchived(r.repo.Patterns()))
	if err != nil {
		return err
	}
	for _, location := range locations {
		s, err := history.Load(location, tip.Files)
		if err != nil {
			return err
		}
		visit(s)
	}
	return nil
}

func withArchived(patterns []string) []string {
	all := slices.Clone(patterns)
	for _, pattern := range patterns {
		archived := plan.Locate(pattern).Archived(time.Time{}).File
		all = append(all, strings.Replace(archived, time.Time{}.Format(time.DateOnly), "*", 1))
	}
	return all
}

// Judge amends a result whose failures are all on record, and names them in a note.
func (r *Rerun) Judge(ctx context.Context, s *store.Snapshot, result *runner.Result) error {
	c := result.Recorded.Check
	if !isCompared(c) {
		return nil
	}
	run, err := runOf(ctx, r.repo.Here, r.commit, *result)
	if err != nil {
		return err
	}
	label := compare.LabelOf(c)
	r.tests = append(r.tests, run.Tests...)
	r.mended = append(r.mended, r.standing.Mended(label, run)...)
	if isSuite(c.Name) && (run.Passed && len(run.Runners) == 0 || result.Recorded.Outcome() == evidence.NoTests) {
		return r.judgeEmpty(ctx, result)
	}
	if run.Passed || c.Name.IsTasks() && c.Command != s.Settings.Checks.Test {
		return nil
	}
	over := r.standing.PassOver(label, run, r.MayOwe)
	if over == nil {
		if owed := r.standing.PassOver(label, run, true); owed != nil {
			s.Note("Owed, and failing still: %s.", prose.SomeOf(owed.StillOwed.Shown()))
		}
		return nil
	}
	result.PassOver(over)
	if !over.Inherited.IsZero() {
		s.Note("Passed over, as ticks record them as inherited: %s.", prose.SomeOf(over.Inherited.Shown()))
	}
	if !over.StillOwed.IsZero() {
		s.Note("Passed over, as they are owed: %s.", prose.SomeOf(over.StillOwed.Shown()))
	}
	return nil
}

// judgeEmpty judges a run in which no test ran. Since there is no base, it compares with the result that the most
// recently completed task recorded for that command.
func (r *Rerun) judgeEmpty(ctx context.Context, result *runner.Result) error {
	last, err := r.lastResult(ctx, result.Recorded.Check)
	hadTests := last.Tests != nil && last.Tests.Passed+last.Tests.Failed > 0
	switch now := result.Recorded; {
	case now.Tests == nil && hadTests:
		result.Refuse(evidence.NoCounts)
	case now.Tests != nil && now.Tests.Skipped == 0 && last.PassedOver != nil && last.PassedOver.NoTestsYet:
		result.PassOver(&evidence.PassedOver{NoTestsYet: true})
	}
	return err
}

// lastResult is zero if no tick has run the check.
func (r *Rerun) lastResult(ctx context.Context, c evidence.Check) (evidence.Result, error) {
	var last evidence.Result
	var landed time.Time
	err := r.eachPlan(ctx, func(s *history.Snapshot) {
		for tick := range s.Ticks {
			if tick.Evidence == nil || tick.Landed.Time.Before(landed) {
				continue
			}
			checks := tick.Evidence.Checks
			if i := slices.IndexFunc(checks, func(r evidence.Result) bool { return r.Check == c }); i >= 0 {
				last, landed = checks[i], tick.Landed.Time
			}
		}
	})
	return last, err
}

// Unpaid returns the owed tests that no check has passed.
func (r *Rerun) Unpaid() evidence.TestList {
	return r.standing.Owed.Without(evidence.ListOf(r.mended...))
}

// Ran returns a function that reports whether any check ran the test with a recorded name, even if the test has moved
// to another file. It returns nil if no check named its tests.
func (r *Rerun) Ran() func(recorded string) bool {
	if len(r.tests) == 0 {
		return nil
	}
	names := map[string]bool{}
	for _, test := range r.tests {
		if test.Outcome == results.Passed || test.Outcome == results.Failed {
			names[test.Name] = true
		}
	}
	return func(recorded string) bool {
		_, name, placed := strings.Cut(recorded, ": ")
		return names[recorded] || placed && names[name]
	}
}
