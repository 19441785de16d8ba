package trial

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/policy"
)

// findings collects the parts of a comparison while it is being made.
type findings struct {
	lost, retired, mended []string
	witnesses             []evidence.Witness
	inconclusive          bool
}

// Conclude makes the comparisons for a gate whose checks have passed. results[i] is the result of checks[i].
func (t *Trial) Conclude(
	ctx context.Context, checks []evidence.Check, results []evidence.Result,
) (*evidence.Comparison, error) {
	replaced, former := t.replaced()
	c := &evidence.Comparison{Replaced: replaced, Strict: policy.Strictness(t.Settings)}
	c.SharedWith = t.Workspace.SharedWith()
	if earlier := t.earlier(ctx, results, c); earlier != nil {
		return earlier, nil
	}
	suites, err := t.suites(ctx, checks)
	if err != nil {
		return nil, err
	}
	var found findings
	formerSuites, err := t.runFormer(ctx, former, &found)
	if err != nil {
		return nil, err
	}
	suites = append(suites, formerSuites...)
	lateSuites, err := t.runUnreached(ctx, checks, results, &found)
	if err != nil {
		return nil, err
	}
	if err := t.findLosses(ctx, slices.Concat(suites, lateSuites), checks, &found); err != nil {
		return nil, err
	}
	if !evidence.OwesTests(results) {
		if err := t.findWitnesses(ctx, slices.Concat(suites, lateSuites), checks, &found); err != nil {
			return nil, err
		}
	}
	c.StillRed = t.stillRed(suites, results)
	t.sumUp(c, found)
	return c, nil
}

// earlier returns the comparison in the task's last evidence if it can be reused: it was made on the same trees, with
// the same tests and rules. Otherwise it returns nil.
func (t *Trial) earlier(ctx context.Context, results []evidence.Result, now *evidence.Comparison) *evidence.Comparison {
	last, w := t.State.Evidence, t.Workspace
	if last == nil || last.Comparison == nil || last.Owed {
		return nil
	}
	then := last.Comparison
	sameTrees := last.Code.Tree == flow.Hash(w.Files.Code) && t.equalsBase(ctx, git.OID(last.Code.Base))
	sameRules := then.Strict == now.Strict && slices.Equal(then.Replaced, now.Replaced)
	sameTasks := slices.Equal(then.SharedWith, now.SharedWith)
	if !sameTrees || !sameRules || !sameTasks || !slices.Equal(testChecks(results), testChecks(last.Checks)) {
		return nil
	}
	return then
}

// equalsBase reports whether a commit equals the task's base, apart from state files.
func (t *Trial) equalsBase(ctx context.Context, commit git.OID) bool {
	w := t.Workspace
	changes, err := w.Tree.Trees().Diff(ctx, commit, w.Base)
	return err == nil && !git.HoldsCode(changes, w.IsState)
}

// testChecks returns the checks that may have run tests.
func testChecks(results []evidence.Result) []evidence.Check {
	var checks []evidence.Check
	for _, result := range results {
		if isSuite(result.Name) || result.Name.IsTasks() || result.Tests != nil {
			checks = append(checks, result.Check)
		}
	}
	return checks
}

// suites returns those of the checks that run the project's tests.
func (t *Trial) suites(ctx context.Context, checks []evidence.Check) ([]evidence.Check, error) {
	var suites []evidence.Check
	for _, c := range checks {
		if !isCompared(c) || c.Name.IsTasks() || c.Name == evidence.CheckLint || c.Name == evidence.CheckBuild {
			continue
		}
		subject, err := t.subjectOf(ctx, c)
		if err != nil {
			return nil, err
		}
		if subject.Kind == compare.Suite {
			suites = append(suites, c)
		}
	}
	return suites, nil
}

func (t *Trial) findLosses(ctx context.Context, suites, checks []evidence.Check, found *findings) error {
	for _, c := range slices.Concat(suites, t.unaskedSuite(checks), t.rewrittenCommands(checks)) {
		subject, err := t.subjectOf(ctx, c)
		if err != nil {
			return err
		}
		if !subject.Change.SourceChanged() && !subject.Change.TestsChanged() {
			continue
		}
		losses, err := subject.Losses(ctx, t.State.Overriding())
		if err != nil {
			return err
		}
		found.lost = append(found.lost, losses.Lost...)
		found.retired = append(found.retired, losses.Retired...)
		found.mended = append(found.mended, losses.Paid...)
	}
	return nil
}

// unaskedSuite returns the project's test command if this stage does not run it, but the task has changed both source
// and existing tests.
func (t *Trial) unaskedSuite(checks []evidence.Check) []evidence.Check {
	suite := evidence.Check{Name: evidence.CheckTest, Command: t.Settings.Checks.Test}
	if suite.Command == "" || slices.Contains(checks, suite) || t.State.Excuses(evidence.CheckTest) {
		return nil
	}
	if sorted := t.project.Sort([]string{suite.Command}, nil); !sorted.SourceChanged() || !sorted.OldTestsChanged() {
		return nil
	}
	return []evidence.Check{suite}
}

// rewrittenCommands returns the task's own commands that run an old file which it has changed, and no suite covers.
func (t *Trial) rewrittenCommands(checks []evidence.Check) []evidence.Check {
	covered := map[string]bool{}
	if suite := t.Settings.Checks.Test; suite != "" {
		for _, name := range t.project.Sort([]string{suite}, nil).TestPaths() {
			covered[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(checks), func(c evidence.Check) bool {
		if !c.Name.IsTasks() {
			return true
		}
		sorted := t.project.Sort([]string{c.Command}, nil)
		return !sorted.SourceChanged() || !sorted.Without(covered).OldTestsChanged()
	})
}

// findWitnesses stops at the first check that has a witness, since more would not change the task's proof label.
func (t *Trial) findWitnesses(ctx context.Context, suites, checks []evidence.Check, found *findings) error {
	for _, c := range suites {
		if broken, err := t.subjects[c].FailsOldTest(ctx); err != nil || broken {
			return err
		}
	}
	own := slices.DeleteFunc(slices.Clone(checks), func(c evidence.Check) bool {
		repeats := slices.ContainsFunc(suites, func(suite evidence.Check) bool { return suite.Command == c.Command })
		return !c.Name.IsTasks() || !t.wasRecorded(c) || repeats && c.Prints == ""
	})
	candidates := slices.Concat(suites, own)
	if len(t.Workspace.SharedWith()) > 0 {
		// Nothing says for which of the tasks a test of the suite was written.
		candidates = own
	}
	for _, c := range candidates {
		if err := t.addWitnesses(ctx, c, found); err != nil || len(found.witnesses) > 0 {
			return err
		}
	}
	return nil
}

func (t *Trial) addWitnesses(ctx context.Context, c evidence.Check, found *findings) error {
	if len(t.project.Changes) == 0 {
		return nil
	}
	subject, err := t.subjectOf(ctx, c)
	if err != nil {
		return err
	}
	witnesses, err := subject.Witnesses(ctx)
	if err != nil {
		return err
	}
	// A command that was added after the start may have been written to fit the change, so it is no witness itself. The
	// named tests that it runs still count.
	found.witnesses = slices.DeleteFunc(witnesses, func(w evidence.Witness) bool {
		return w.Command && !t.wasRecorded(c)
	})
	found.inconclusive = found.inconclusive || subject.Inconclusive()
	return nil
}

func (t *Trial) wasRecorded(c evidence.Check) bool {
	return slices.Contains(t.State.Claim.Checks, c.Masked())
}

// stillRed returns the tests that failed at red, and that no suite passes by name.
func (t *Trial) stillRed(suites []evidence.Check, results []evidence.Result) []string {
	if len(suites) == 0 || evidence.OwesTests(results) {
		return nil
	}
	red := t.State.RedTests()
	for _, c := range suites {
		red = t.subjects[c].StillRed(red)
	}
	return red
}

func (t *Trial) sumUp(c *evidence.Comparison, found findings) {
	c.Source = t.ChangesSource()
	var flaky []string
	for _, subject := range t.subjects {
		flaky = append(flaky, subject.Flaky...)
		found.mended = append(found.mended, t.standing.Mended(subject.Label, subject.Now)...)
	}
	named := min(len(found.witnesses), evidence.MaxNames)
	c.Witnesses, c.MoreWitnesses = found.witnesses[:named], len(found.witnesses)-named
	c.Lost = evidence.ListOf(found.lost...)
	retired := evidence.ListOf(found.retired...)
	c.Retired, c.MoreRetired = evidence.TestList{Names: retired.Names}, len(retired.Rest)
	c.Flaky = evidence.ListOf(flaky...).Names
	c.Mended = evidence.ListOf(found.mended...)
	if !c.Mended.IsZero() || !c.Lost.IsZero() {
		c.MendedAsOf = t.standing.AsOf
	}
	if found.inconclusive && named == 0 {
		c.Inconclusive = "the base's suite could not run at all"
	}
}

// Red returns the failing tests that satisfy a gate at which failure is expected.
func (t *Trial) Red(ctx context.Context, failed evidence.Check) (*evidence.Comparison, error) {
	subject, judged := t.subjects[failed]
	if !judged {
		return nil, nil
	}
	red, err := subject.Red(ctx)
	return &evidence.Comparison{Source: t.ChangesSource(), Red: evidence.ListOf(red...).Names}, err
}
