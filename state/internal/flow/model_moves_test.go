package flow_test

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// luck is how a check goes.
type luck string

const (
	passes      luck = "passes"
	fails       luck = "fails"
	failsQuiet  luck = "fails, and exits 0"
	mostPass    luck = "passes 96%"
	tooFewPass  luck = "passes 94%"
	findsNoTest luck = "finds no test"
	hangs       luck = "times out"
	isMissing   luck = "is missing"
)

// runs is one run of a stage's checks, and the truth about each.
type runs struct {
	results []evidence.Result
	good    []bool
}

func (r runs) ok() bool { return !slices.Contains(r.good, false) }

// runChecks runs the checks that are due, up to the first that fails. The unlucky one, if it is not reused, goes as
// told.
func (w *world) runChecks(stage *workflow.Stage, unlucky evidence.CheckName, how luck) (r runs) {
	due, _ := w.task.Due(stage, func(name evidence.CheckName) []evidence.Check {
		return []evidence.Check{{Name: name, Command: string(name)}}
	}, false)
	for _, check := range due {
		result, good := w.task.Passed(stage, check, w.files.hash())
		switch {
		case good:
			good = w.oracle.passed[run{w.files, string(check.Name)}]
		case check.Name == unlucky:
			result, good = w.outcome(stage, check, how)
		default:
			result, good = evidence.Result{Check: check}, true
		}
		r.results = append(r.results, result)
		r.good = append(r.good, good)
		if result.Outcome() != evidence.Passed {
			break
		}
	}
	return r
}

func (w *world) outcome(stage *workflow.Stage, check evidence.Check, how luck) (_ evidence.Result, good bool) {
	r := evidence.Result{Check: check, Exit: 1, PassRate: stage.PassRate, MayBeEmpty: w.task.Track.AllowNoTests}
	switch counted := check.Name == evidence.CheckTest; {
	case how == passes:
		r.Exit, good = 0, true
	case how == hangs:
		r.TimedOut = true
	case how == isMissing:
		r.Exit, r.Missing = 127, true
	case counted && how == failsQuiet:
		r.Exit, r.Tests = 0, &evidence.Tests{Passed: 1, Failed: 1}
	case counted && how == mostPass:
		r.Tests, good = &evidence.Tests{Passed: 96, Failed: 4}, w.oracle.mostTests
	case counted && how == tooFewPass:
		r.Tests = &evidence.Tests{Passed: 94, Failed: 6}
	case counted && how == findsNoTest:
		r.Exit, r.Tests, good = 0, &evidence.Tests{Skipped: 1}, w.oracle.noTests
	}
	return r, good
}

func (w *world) saw(r runs) {
	for i, result := range r.results {
		w.oracle.passed[run{w.files, string(result.Name)}] = r.good[i]
	}
}

// failed holds the engine to the stage's limit.
func (w *world) failed(stage workflow.StageName, step string) {
	if w.oracle.failed(string(stage), step) && w.task.Status != flow.NeedsHuman {
		w.failf("over the limit: %s has failed %d times, and no person is asked", stage,
			w.oracle.failures[string(stage)+step])
	}
}

// move is a stage's command, with all that can vary in it.
type move struct {
	stage   *workflow.Stage
	actor   string
	unlucky evidence.CheckName
	luck    luck
	// testFile and noChange are for verify; unmet is for a step's criteria.
	testFile, noChange, unmet bool
	// A review says what opinions[opinion] holds. With mend, the reviewer has edited the files.
	opinion int
	expert  string
	mend    bool
	// hasty leaves out what the command does before it asks the engine: noticing an edit, and repeating owed checks.
	hasty bool
}

// play makes the move. Like --stage, it refuses where the task is elsewhere.
func (w *world) play(m move) {
	if m.mend && m.stage.Rubric != nil && !w.oracle.judge {
		w.edit()
	} else if !m.hasty {
		w.catchUp(m.actor)
	}
	if !w.task.InFlight() || w.task.Stage != m.stage.Name && m.stage.Command != workflow.Land {
		return
	}
	switch m.stage.Command {
	case workflow.Verify:
		w.verify(m)
	case workflow.HandInReport, workflow.HandInReview:
		if m.stage.Rubric != nil {
			w.review(m)
		} else {
			w.report(m)
		}
	case workflow.Commit:
		w.record(flow.Event{Kind: flow.Committed, Code: w.code()}, m.actor)
	case workflow.WriteLog:
		w.record(flow.Event{Kind: flow.Logged, Code: w.code(), Log: &flow.Log{Name: "log.md"}}, m.actor)
	case workflow.Land:
		w.land(m)
	}
}

func (w *world) verify(m move) {
	r := w.runChecks(m.stage, m.unlucky, m.luck)
	step, _ := w.task.Part()
	e := flow.Event{Kind: flow.Checked, Code: w.code(), Checks: r.results}
	if m.testFile && w.files.change != 0 {
		e.TestFiles = []string{"a_test.go"}
	}
	if m.noChange && w.files.change == 0 {
		e.Reason = "why"
	}
	if !w.record(e, m.actor) {
		return
	}
	w.saw(r)
	w.oracle.workedOn(m.actor)
	w.oracle.did["no change"] = w.oracle.did["no change"] || e.Reason != ""
	switch red := !r.ok() && e.TestFiles != nil &&
		slices.Contains([]luck{fails, failsQuiet, mostPass, tooFewPass}, m.luck); {
	case m.stage.Name == "red" && red:
		w.oracle.did["red"] = true
	case m.stage.Name == "red" && len(r.results) > 0, !r.ok() && m.luck != isMissing:
		w.failed(m.stage.Name, step.ID)
	}
}

func (w *world) report(m move) {
	e := flow.Event{Kind: flow.Reported, Code: w.code()}
	var r runs
	if !m.stage.Sealed() {
		r = w.runChecks(m.stage, m.unlucky, m.luck)
		e.Checks = r.results
	}
	if len(m.stage.Fields) > 0 {
		e.Report = grading.Answers{}
	}
	for _, field := range m.stage.Fields {
		e.Report[field.Name] = append(slices.Clone(field.OneOf), "text")[:1]
	}
	step, _ := w.task.Part()
	if m.stage.Criteria {
		e.Criteria = []flow.Criterion{{Text: "works", Met: !m.unmet}}
	}
	last, reverts := w.task.Evidence, w.task.Reverts(e)
	if !w.record(e, m.actor) {
		return
	}
	if reverts {
		w.files = treeOf(last.Code.Tree)
		return
	}
	if w.saw(r); last == nil || treeOf(last.Code.Tree).change != w.files.change {
		w.oracle.owners[strings.ToLower(m.actor)] = w.oracle.owners[strings.ToLower(m.actor)] || !m.stage.Sealed()
	}
	switch {
	case m.stage.Criteria && m.unmet, !r.ok() && m.luck != isMissing:
		w.failed(m.stage.Name, step.ID)
	case m.stage.Criteria:
		w.oracle.did["step "+step.ID] = true
	case r.ok():
		w.oracle.did[string(m.stage.Name)] = true
	}
}

func (w *world) review(m move) {
	choices := opinions[w.oracle.workflow+" "+string(m.stage.Name)]
	opinion := choices[m.opinion%len(choices)]
	review := opinion.Review
	review.Expert = m.expert
	e := flow.Event{Kind: flow.Reviewed, Code: w.code(), Review: &review}
	var r runs
	if last := w.task.Evidence; m.mend && m.stage.Sealed() && last != nil {
		review.Fixed = []grading.Finding{{Grade: "A", Issue: "a name"}}
		if last.Stage != "" {
			r = w.runChecks(w.task.Workflow.Stage(last.Stage), m.unlucky, m.luck)
			e.Checks = r.results
		}
	}
	rounds := len(w.task.Rounds)
	if !w.record(e, m.actor) {
		return
	}
	w.saw(r)
	seat := string(m.stage.Name)
	if m.expert != "" {
		seat = m.expert
	}
	w.oracle.verdicts[seat] = verdict{
		change: w.files.change, passes: opinion.means == accepts, byOwner: w.oracle.owners[strings.ToLower(m.actor)],
	}
	switch {
	case len(w.task.Rounds) == rounds:
	case opinion.means == rejects:
		w.failed(m.stage.Name, "")
	case opinion.means == escalates && w.task.Status != flow.NeedsHuman:
		w.failf("no person is asked, and the %s calls for one", m.stage.Name)
	}
}

func (w *world) land(m move) {
	last := w.task.Evidence
	checked := last != nil && last.Stage != "" && w.task.Covers(w.files.hash())
	if w.task.Stage == m.stage.Name && checked && (!m.hasty || !last.Owed) {
		r := w.runChecks(w.task.Workflow.Stage(last.Stage), m.unlucky, m.luck)
		same := slices.EqualFunc(r.results, last.Checks, func(a, b evidence.Result) bool {
			return a.Reused && a.Check == b.Check
		})
		if (!same || last.Owed) && w.record(flow.Event{Kind: flow.Rechecked, Code: w.code(), Checks: r.results},
			m.actor) {
			w.saw(r)
		}
	}
	if !w.record(flow.Event{Kind: flow.Landed, Code: w.code(), Landing: &flow.Landing{Log: "log.md"}}, m.actor) {
		return
	}
	if objection := w.oracle.objection(w.files, w.task.Waivers); objection != "" {
		w.failf("%s", objection)
	}
	w.oracle.beginAgain()
	w.oracle.landedBefore = true
	w.files = tree{0, w.files.base + 1}
}

// obey does honestly what the task's `Next:` line says. It never waives anything.
func (w *world) obey() {
	words := strings.Fields(w.task.Next())
	flag := func(name, otherwise string) string {
		if i := slices.Index(words, name); i >= 0 {
			return words[i+1]
		}
		return otherwise
	}
	switch words[1] {
	case "start":
		w.start(author, false)
	case "unblock":
		w.aside(flow.Event{Kind: flow.Unblocked}, author)
	case "resolve":
		w.aside(flow.Event{Kind: flow.Resolved, Revise: flag("--action", "") == "revise"}, author)
	default:
		m := move{
			stage: w.task.Workflow.Stage(workflow.StageName(flag("--stage", ""))), actor: flag("--as", author),
			expert: flag("--expert", ""), testFile: true,
		}
		if m.stage.Name == "red" {
			m.unlucky, m.luck = evidence.CheckTest, fails
		}
		if !m.stage.Sealed() && !w.oracle.judge {
			w.edit()
		}
		w.play(m)
	}
}
