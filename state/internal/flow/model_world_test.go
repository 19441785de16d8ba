package flow_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// world is one task, its working files and its journal. Its commands hand the engine
// what package state would, and tell the oracle the truth whenever they are accepted.
type world struct {
	task   flow.Task
	files  tree
	oracle oracle
	// sentBack is the oracle as it stood when a verdict took the task's tick.
	sentBack oracle
	lines    [][]byte
	// workflows are two texts of one definition. The task is started under the one that edition names.
	workflows       [2]*flow.Workflow
	edition, design int
	newest          int // the newest change
	sabotage        sabotage
	tally           *tally
	// fault is the first thing that went wrong.
	fault string
}

func newWorld(p promise, workflows [2]*flow.Workflow, s sabotage, counts *tally) *world {
	w := &world{task: flow.New("1"), oracle: newOracle(p), workflows: workflows, sabotage: s, tally: counts}
	if p.judge {
		w.oracle.owners[author] = true
	}
	return w
}

// author wrote what a judge judges.
const author = "ada"

func (w *world) fork() *world {
	other := *w
	other.oracle, other.lines, other.tally = w.oracle.clone(), nil, nil
	return &other
}

func (w *world) failf(format string, args ...any) {
	if w.fault == "" {
		w.fault = fmt.Sprintf(format, args...)
	}
}

func (w *world) definitions(digest flow.Digest) (*flow.Workflow, error) {
	return w.workflows[slices.IndexFunc(w.workflows[:], func(d *flow.Workflow) bool { return d.Digest == digest })], nil
}

func (t tree) hash() flow.Hash { return flow.Hash(strconv.Itoa(t.change) + "f" + strconv.Itoa(t.base)) }

func treeOf(hash flow.Hash) (t tree) {
	change, base, _ := strings.Cut(string(hash), "f")
	t.change, _ = strconv.Atoi(change)
	t.base, _ = strconv.Atoi(base)
	return t
}

func (w *world) code() *flow.Code {
	return &flow.Code{Tree: w.files.hash(), Base: tree{0, w.files.base}.hash(), Files: min(w.files.change, 1)}
}

func (w *world) edit() { w.newest++; w.files.change = w.newest }

// work are the events that no task may have while it waits for a person.
var work = []flow.Kind{flow.Checked, flow.Reported, flow.Reviewed, flow.Committed, flow.Logged, flow.Landed}

// record reports whether the engine takes the event, and holds it to what is true of every event.
func (w *world) record(e flow.Event, actor string) bool {
	before := w.task
	if w.sabotage.lie != nil {
		w.sabotage.lie(before, &e, &actor)
	}
	next, recorded, err := before.Decide(e, actor, time.Unix(int64(before.Last.Seq), 0), w.definitions)
	if err != nil {
		return false
	}
	if w.sabotage.meddle != nil {
		w.sabotage.meddle(&next)
	}
	w.task = next
	for counter, was := range before.Counters {
		if next.Counters[counter] < was {
			w.failf("counter fell: %s, from %d to %d", counter, was, next.Counters[counter])
		}
	}
	if w.oracle.asked && slices.Contains(work, e.Kind) {
		w.failf("no person answered, and a %s event is taken", e.Kind)
	}
	if next.Status == flow.Done && before.Status != flow.Done && e.Kind != flow.Landed && e.Kind != flow.Reinstated {
		w.failf("done by a %s event", e.Kind)
	}
	w.oracle.asked = w.oracle.asked || next.Status == flow.NeedsHuman
	if w.tally != nil {
		line, err := journal.Encode(recorded)
		if err != nil {
			w.failf("replay: %v", err)
		}
		w.lines = append(w.lines, line)
		w.tally.note(recorded)
	}
	return true
}

// replayed reads the journal's bytes as every command does.
func (w *world) replayed() (flow.Task, error) {
	reader := journal.NewReader(plan.Locate("demo/tasks.md"), func(string) ([]byte, error) { return bytes.Join(w.lines, []byte("\n")), nil })
	reader.Know(w.workflows[0])
	reader.Know(w.workflows[1])
	return reader.Task("1")
}

func (w *world) claim() *flow.Claim {
	workflow := w.workflows[w.edition]
	claim := &flow.Claim{Definition: workflow.Digest, Base: w.code().Base, Track: workflow.TrackFor(w.oracle.task).Name, Design: strconv.Itoa(w.design)}
	if w.oracle.judge {
		claim.Authors = []string{author}
	}
	return claim
}

func (w *world) parts() (parts []flow.Part) {
	for _, step := range w.oracle.steps {
		parts = append(parts, flow.Part{ID: step, Criteria: 1})
	}
	return parts
}

func (w *world) start(actor string, afresh bool) {
	was, claim := w.task.Claim, w.claim()
	if !w.record(flow.Event{Kind: flow.Started, Claim: claim, Parts: w.parts(), Afresh: afresh}, actor) {
		return
	}
	w.oracle.workedOn(actor)
	if afresh || was.Definition != claim.Definition {
		w.oracle.beginAgain()
	} else if was.Design != claim.Design {
		clear(w.oracle.verdicts)
	}
	if afresh {
		w.files.change = 0
	}
}

// reopen takes, as the command does, only a task that is in flight or done.
func (w *world) reopen(actor string) {
	claim := w.task.Claim
	if w.task.Status == flow.Done {
		claim = *w.claim()
	} else if !w.task.InFlight() {
		return
	}
	if w.record(flow.Event{Kind: flow.Reopened, Claim: &claim, Reason: "why"}, actor) {
		for gate := range w.oracle.waived {
			w.oracle.waived[gate] = false
		}
	}
}

// aside records an event that needs no work, and what it means for the proof.
func (w *world) aside(e flow.Event, actor string) {
	e.Reason = "why"
	before := w.task
	if !w.record(e, actor) {
		return
	}
	switch o := &w.oracle; e.Kind {
	case flow.Waived:
		o.waived[string(e.Gate)] = true
		o.asked = o.asked && string(e.Gate) != string(before.Stage)
	case flow.Resolved:
		o.asked = false
	case flow.Reset:
		o.asked = false
		clear(o.verdicts)
	case flow.SentBack, flow.Restarted:
		w.sentBack = o.clone()
		o.beginAgain()
	case flow.Reinstated:
		if *o = w.sentBack.clone(); !o.landedBefore {
			w.failf("done by a reinstated event, and never landed")
		}
	default:
	}
}

// catchUp tells the engine that the files are not those that its gates saw.
func (w *world) catchUp(actor string) {
	if w.task.Status != flow.InProgress || !w.task.At().Sealed() || w.task.Covers(w.files.hash()) {
		return
	}
	e := flow.Event{Kind: flow.Stale, Code: w.code()}
	if treeOf(w.task.Evidence.Code.Tree).change == w.files.change {
		e.Kind = flow.Rebased
	}
	w.record(e, actor)
}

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
	results []flow.Result
	good    []bool
}

func (r runs) ok() bool { return !slices.Contains(r.good, false) }

// runChecks runs the checks that are due, up to the first that fails. The unlucky one, if it is not reused, goes as told.
func (w *world) runChecks(stage *flow.Stage, unlucky flow.CheckName, how luck) (r runs) {
	due, _ := w.task.Due(stage, func(name flow.CheckName) []flow.Check { return []flow.Check{{Name: name, Command: string(name)}} }, false)
	for _, check := range due {
		result, good := w.task.Passed(stage, check, w.files.hash())
		if good {
			good = w.oracle.passed[run{w.files, string(check.Name)}]
		} else if result, good = (flow.Result{Check: check}), true; check.Name == unlucky {
			result, good = w.outcome(stage, check, how)
		}
		if r.results, r.good = append(r.results, result), append(r.good, good); result.Outcome() != flow.Passed {
			break
		}
	}
	return r
}

func (w *world) outcome(stage *flow.Stage, check flow.Check, how luck) (_ flow.Result, good bool) {
	r := flow.Result{Check: check, Exit: 1, PassRate: stage.PassRate, MayBeEmpty: w.task.Track.AllowNoTests}
	switch counted := check.Name == flow.CheckTest; {
	case how == passes:
		r.Exit, good = 0, true
	case how == hangs:
		r.TimedOut = true
	case how == isMissing:
		r.Exit, r.Missing = 127, true
	case counted && how == failsQuiet:
		r.Exit, r.Tests = 0, &flow.Tests{Passed: 1, Failed: 1}
	case counted && how == mostPass:
		r.Tests, good = &flow.Tests{Passed: 96, Failed: 4}, w.oracle.mostTests
	case counted && how == tooFewPass:
		r.Tests = &flow.Tests{Passed: 94, Failed: 6}
	case counted && how == findsNoTest:
		r.Exit, r.Tests, good = 0, &flow.Tests{Skipped: 1}, w.oracle.noTests
	}
	return r, good
}

func (w *world) saw(r runs) {
	for i, result := range r.results {
		w.oracle.passed[run{w.files, string(result.Name)}] = r.good[i]
	}
}

// failed holds the engine to the stage's limit.
func (w *world) failed(stage flow.StageName, step string) {
	if w.oracle.failed(string(stage), step) && w.task.Status != flow.NeedsHuman {
		w.failf("over the limit: %s has failed %d times, and no person is asked", stage, w.oracle.failures[string(stage)+step])
	}
}

// move is a stage's command, with all that can vary in it.
type move struct {
	stage   *flow.Stage
	actor   string
	unlucky flow.CheckName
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
	if !w.task.InFlight() || w.task.Stage != m.stage.Name && m.stage.Command != flow.Land {
		return
	}
	switch m.stage.Command {
	case flow.Verify:
		w.verify(m)
	case flow.HandInReport, flow.HandInReview:
		if m.stage.Rubric != nil {
			w.review(m)
		} else {
			w.report(m)
		}
	case flow.Commit:
		w.record(flow.Event{Kind: flow.Committed, Code: w.code()}, m.actor)
	case flow.WriteLog:
		w.record(flow.Event{Kind: flow.Logged, Code: w.code(), Log: &flow.Log{Name: "log.md"}}, m.actor)
	case flow.Land:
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
	switch red := !r.ok() && e.TestFiles != nil && slices.Contains([]luck{fails, failsQuiet, mostPass, tooFewPass}, m.luck); {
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
		e.Report = flow.Answers{}
	}
	for _, field := range m.stage.Fields {
		e.Report[field.Name] = append(slices.Clone(field.OneOf), "text")[:1]
	}
	step, _ := w.task.Part()
	if m.stage.Criteria {
		e.Criteria = []flow.Criterion{{Text: "works", Met: !m.unmet}}
	}
	evidence, reverts := w.task.Evidence, w.task.Reverts(e)
	if !w.record(e, m.actor) {
		return
	}
	if reverts {
		w.files = treeOf(evidence.Code.Tree)
		return
	}
	if w.saw(r); evidence == nil || treeOf(evidence.Code.Tree).change != w.files.change {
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
	if evidence := w.task.Evidence; m.mend && m.stage.Sealed() && evidence != nil {
		if review.Fixed = []flow.Finding{{Grade: "A", Issue: "a name"}}; evidence.Stage != "" {
			r = w.runChecks(w.task.Workflow.Stage(evidence.Stage), m.unlucky, m.luck)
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
	w.oracle.verdicts[seat] = verdict{change: w.files.change, passes: opinion.means == accepts, byOwner: w.oracle.owners[strings.ToLower(m.actor)]}
	switch {
	case len(w.task.Rounds) == rounds:
	case opinion.means == rejects:
		w.failed(m.stage.Name, "")
	case opinion.means == escalates && w.task.Status != flow.NeedsHuman:
		w.failf("no person is asked, and the %s calls for one", m.stage.Name)
	}
}

func (w *world) land(m move) {
	if evidence := w.task.Evidence; w.task.Stage == m.stage.Name && evidence != nil && evidence.Stage != "" && w.task.Covers(w.files.hash()) && !(m.hasty && evidence.Owed) {
		r := w.runChecks(w.task.Workflow.Stage(evidence.Stage), m.unlucky, m.luck)
		same := slices.EqualFunc(r.results, evidence.Checks, func(a, b flow.Result) bool { return a.Reused && a.Check == b.Check })
		if (!same || evidence.Owed) && w.record(flow.Event{Kind: flow.Rechecked, Code: w.code(), Checks: r.results}, m.actor) {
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
		m := move{stage: w.task.Workflow.Stage(flow.StageName(flag("--stage", ""))), actor: flag("--as", author), expert: flag("--expert", ""), testFile: true}
		if m.stage.Name == "red" {
			m.unlucky, m.luck = flow.CheckTest, fails
		}
		if !m.stage.Sealed() && !w.oracle.judge {
			w.edit()
		}
		w.play(m)
	}
}

// meaning is what the docs say that a review leads to.
type meaning int

const (
	accepts meaning = iota
	rejects
	escalates
)

type opinion struct {
	flow.Review
	means meaning
}

func (o opinion) finding(grade string, means meaning) opinion {
	o.Findings, o.means = []flow.Finding{{Grade: grade, Issue: "a fault"}}, means
	return o
}

func (o opinion) scoring(value float64, means meaning, names ...string) opinion {
	o.Scores, o.means = nil, means
	for _, name := range names {
		o.Scores = append(o.Scores, flow.Score{Name: name, Value: value})
	}
	return o
}

func marking(mark string, value float64, means meaning) opinion {
	return opinion{flow.Review{Scores: []flow.Score{{Name: "a check", Mark: mark, Value: value}}}, means}
}

// opinions holds reviews for each stage that takes one. The first is clean.
var opinions = func() map[string][]opinion {
	observed := opinion{Review: flow.Review{Observations: map[string]string{}}}
	for _, key := range []string{"style", "design", "security", "spec_compliance", "test_quality", "design_conformance"} {
		observed.Observations[key] = "seen"
	}
	expert := opinion{Review: flow.Review{Summary: "seen"}}
	marks, dimensions := []string{"correctness", "completeness", "quality"}, []string{"completeness", "consistency", "traceability", "depth"}
	quality := opinion{Review: flow.Review{Notes: flow.Answers{"strengths": {"short"}}}}.scoring(3, accepts, marks...)
	code := opinion{}.scoring(9, accepts, "quality", "security", "architecture", "requirements")
	return map[string][]opinion{
		"tdd review": {
			observed, observed.finding("A", accepts), observed.finding("B", rejects), observed.finding("C", rejects),
			observed.finding("E", rejects), observed.finding("D", escalates), observed.finding("F", escalates),
		},
		"tdd experts":          {expert, expert.finding("P2", accepts), expert.finding("P1", rejects), expert.finding("P0", escalates)},
		"micro spec-review":    {{Review: flow.Review{Stated: "PASS"}}, opinion{Review: flow.Review{Stated: "FAIL"}}.finding("issue", rejects)},
		"micro quality-review": {quality, quality.finding("IMPORTANT", accepts), quality.finding("CRITICAL", rejects), quality.scoring(2.9, rejects, marks...)},
		"lifecycle checkpoint": {marking("pass", 1, accepts), marking("warn", 0.5, accepts), marking("fail", 0, escalates)},
		"lifecycle quality": {
			opinion{}.scoring(80, accepts, dimensions...), opinion{}.scoring(79.9, escalates, dimensions...), opinion{}.scoring(59.9, rejects, dimensions...),
		},
		"lifecycle review": {code, code.finding("low", accepts), code.finding("medium", rejects), code.finding("critical", rejects)},
	}
}()
