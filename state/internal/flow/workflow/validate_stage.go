package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
)

func (w validator) validateStage(s *Stage) error {
	oneWord := s.Name != "" && !strings.ContainsAny(string(s.Name), ` /\`)
	undroppable := func(name StageName) bool { return w.Stage(name) == nil || w.Stage(name).Command == Verify }
	switch {
	case !oneWord || w.Stage(s.Name) != s || Gate(s.Name) == GateConfig:
		return errors.New("a stage needs a name of its own, in one word, other than config")
	case !slices.Contains([]Command{Verify, HandInReport, HandInReview, Commit, WriteLog, Land}, s.Command):
		return fmt.Errorf("command is %q; it must be verify, report, review, commit, log or done", s.Command)
	case s.Command != Land && w.Stage(s.Pass) == nil:
		return fmt.Errorf("pass = %q names no stage", s.Pass)
	case s.Command == Land && s.Pass != "":
		return errors.New("nothing follows the landing, so it takes no pass")
	case s.Expect != "" && (s.Expect != ExpectFailure || s.Command != Verify):
		return fmt.Errorf("expect can only be %q, with command = %q", ExpectFailure, Verify)
	case s.Independent && s.Command == Land:
		return errors.New("anybody may land a task, so that stage cannot be independent")
	case s.PassRate < 0 || s.PassRate > 100:
		return errors.New("pass_rate is a percentage")
	case slices.ContainsFunc(s.Drops, undroppable):
		return errors.New("drops may name only stages that exist, and whose command is not verify")
	}
	if err := validateHandIn(s); err != nil {
		return err
	}
	if err := validatePosts(s); err != nil {
		return err
	}
	if err := validateChecks(s); err != nil {
		return err
	}
	if err := w.validateRoute(s); err != nil {
		return err
	}
	return validateRubric(s.Rubric)
}

func validateHandIn(s *Stage) error {
	reported := len(s.Fields) > 0 || s.Criteria || s.Result
	switch {
	case s.Command == HandInReport && !reported, s.Command == HandInReview && (s.Rubric == nil || reported):
		return errors.New("a report needs fields, criteria or result, and a review a rubric alone")
	case s.Command != HandInReport && s.Command != HandInReview && (reported || s.Rubric != nil):
		return errors.New("only a report or a review takes fields, criteria, result or a rubric")
	case s.Rubric != nil && s.Command == HandInReport &&
		(!s.Result || len(s.Fields) > 0 || s.Rubric.ListKey() == "findings" && len(s.Rubric.Grades) > 0):
		return errors.New("a report with a rubric needs result, takes no fields, " +
			"and must give its findings another list")
	case s.Edits != "" && s.Edits != TestsOnly && s.Edits != SourceOnly:
		return fmt.Errorf("edits is %q; it must be %s or %s", s.Edits, TestsOnly, SourceOnly)
	case s.Edits != "" && (len(s.Fields) == 0 || s.Sealed() || s.Fail.To == "" && s.Fail.Revert == nil):
		return errors.New("edits is for a report of fields with no stale, whose fail has to or revert")
	case s.Criteria && (!s.EachStep || !s.Sealed() || s.Result):
		return errors.New("criteria are reported for each step of checked code, " +
			"so it needs each_step and stale, and no result")
	}
	return nil
}

func validatePosts(s *Stage) error {
	switch s.Posts {
	case "":
		return nil
	case PostTests:
		if s.Command == Verify {
			return nil
		}
	case PostFindings, PostScores, PostCheckpoint:
		if s.Rubric != nil && (s.Posts == PostFindings || s.Rubric.Scores != nil) {
			return nil
		}
	}
	return fmt.Errorf("posts can be %s after verify, %s with a rubric, and %s or %s with scores",
		PostTests, PostFindings, PostScores, PostCheckpoint)
}

func validateChecks(s *Stage) error {
	conditional := slices.Concat(s.Fallback, s.WithCode)
	all := slices.Concat(s.Checks, conditional)
	notInputs := func(n evidence.CheckName) bool { return n != evidence.CheckInputs }
	switch {
	case s.Sealed() && s.Command == Verify:
		return errors.New("edits are expected at this stage, so it takes no stale")
	case s.Sealed() && len(all) > 0:
		return errors.New("it takes no checks: a landing repeats those that passed last")
	case s.Sealed():
		return nil
	case s.Rubric != nil && slices.ContainsFunc(all, notInputs):
		return fmt.Errorf("a verdict takes no check but %q", evidence.CheckInputs)
	case s.Rubric != nil:
		return nil
	case s.Command != Verify && s.Command != HandInReport:
		return errors.New("it needs stale, the stage at which an edit is checked again")
	case slices.Index(s.Checks, evidence.CheckFormat) > 0 || slices.Contains(conditional, evidence.CheckFormat):
		return errors.New("format may rewrite files, so it must be the first check")
	case !slices.ContainsFunc(s.Checks, evidence.CheckName.Proves):
		return flaw(errcode.NoGate,
			"it needs a check other than format and inputs, or it would pass on the agent's word")
	}
	return validChecks(all)
}

func validChecks(checks []evidence.CheckName) error {
	for _, check := range checks {
		if !check.Listable() {
			return fmt.Errorf("%q is not a check that can be listed here", check)
		}
	}
	return nil
}

func (w validator) validateRoute(s *Stage) error {
	route := s.Fail
	knownReach := route.Reopens == Context || route.Reopens == ContextOnwards
	switch {
	case route.Revert != nil && (len(s.Fields) == 0 || s.Sealed()):
		return errors.New("only a report with fields and checks can revert")
	case route.Reopens != "" && (!knownReach || route.To != "" || s.Rubric == nil):
		return fmt.Errorf("fail.reopens takes the place of fail.to after a verdict, and is %q or %q",
			Context, ContextOnwards)
	}
	if err := w.requireCounter(route.Counter); err != nil {
		return err
	}
	for _, check := range slices.Sorted(maps.Keys(route.Counters)) {
		if err := w.requireCounter(route.Counters[check]); err != nil {
			return err
		}
	}
	if route.To != "" || s.Rubric != nil && route.Reopens == "" {
		return w.requireOpen("fail.to", route.To)
	}
	return nil
}

func validateRubric(r *grading.Rubric) error {
	if r == nil {
		return nil
	}
	all, fixable := r.GradeNames()
	unworded := func(v grading.Verdict) bool { return !v.Known() || r.Verdicts[v] == "" }
	switch {
	case len(all) == 0 && r.Scores == nil || unworded(grading.Accept):
		return errors.New("its rubric needs verdicts, and grades or scores")
	case r.Key == "" && (len(all) > 1 || len(fixable) > 0):
		return errors.New("its rubric needs key, under which a finding gives its grade")
	case r.MustState && r.Stated == "":
		return errors.New("must_state needs stated, the key of the verdict")
	}
	for _, grade := range r.Grades {
		if grade.Name == "" || unworded(grade.LeadsTo) {
			return fmt.Errorf("grade %q must have a name, and lead to pass, warn, conditional, fail or escalate, "+
				"with a word for that under verdicts", grade.Name)
		}
	}
	if r.Scores == nil {
		return nil
	}
	s := r.Scores
	isBadItem := func(item grading.Item) bool { return item.ID == "" || item.Max <= max(item.Min, 0) }
	switch {
	case s.Key == "" || (len(s.Items) == 0) == (len(s.Marks) == 0) || len(r.Experts) > 0:
		return errors.New("its scores need a key, and either items or marks; a panel gives none")
	case slices.ContainsFunc(s.Items, isBadItem):
		return errors.New("each item of its scores needs an id, and a max above its min")
	case slices.ContainsFunc(s.Ladder(), func(b grading.Band) bool { return unworded(b.LeadsTo) }),
		s.Replaceable && unworded(grading.Reject):
		return errors.New("each verdict that its scores lead to needs a word under verdicts")
	}
	return nil
}
