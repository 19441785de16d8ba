package flow

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// strict has two gates and a limit, so that every rule of the engine is in play.
const strict = `
format = 1
name = "strict"
order = "document"
reopen = "build"
limits = { tests = 1 }

[[stage]]
name = "build"
command = "verify"
checks = ["lint"]
pass = "prove"

[[stage]]
name = "prove"
command = "verify"
checks = ["format", "test"]
pass = "land"
fail = { counter = "tests" }

[[stage]]
name = "land"
command = "done"
stale = "build"
`

type machine struct {
	workflow *workflow.Workflow
	task     Task
	journal  []Event
}

func newMachine(t interface{ Fatal(...any) }, source string) *machine {
	w, err := workflow.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return &machine{workflow: w, task: New("1")}
}

func (m *machine) definitions(workflow.Digest) (*workflow.Workflow, error) { return m.workflow, nil }

func (m *machine) decide(e Event) error {
	if e.Kind == Started || e.Kind == Reopened {
		e.Claim = &Claim{Definition: m.workflow.Digest, Base: "b0"}
	}
	next, recorded, err := m.task.Decide(e, "ada", time.Unix(0, 0), m.definitions)
	if err == nil {
		m.task, m.journal = next, append(m.journal, recorded)
	}
	return err
}

func on(tree Hash, kind Kind, results ...evidence.Result) Event {
	return Event{
		Kind: kind, Code: &Code{Tree: tree, Base: "b0", Files: 1}, Checks: results, Landing: &Landing{Log: "log.md"},
	}
}

func result(name evidence.CheckName, exit int) evidence.Result {
	return evidence.Result{Check: evidence.Check{Name: name, Command: string(name)}, Exit: exit}
}

func TestRules(t *testing.T) {
	start, lint, test, broken := Event{Kind: Started}, result("lint", 0), result("test", 0), result("test", 1)
	proven := []Event{start, on("a", Checked, lint), on("a", Checked, test)}
	stuck := []Event{start, on("a", Checked, lint), on("a", Checked, broken), on("a", Checked, broken)}
	waive := func(gate workflow.Gate) Event { return Event{Kind: Waived, Gate: gate, Reason: "why"} }
	after := func(events []Event, more ...Event) []Event { return append(append([]Event{}, events...), more...) }
	for name, c := range map[string]struct {
		events  []Event
		refusal errcode.Code // of the last event
		status  Status
		stage   workflow.StageName
	}{
		"proven code lands":   {after(proven, on("a", Landed)), "", Done, ""},
		"other code does not": {after(proven, on("b", Landed)), "stale_evidence", InProgress, "land"},
		"a gate cannot be skipped": {
			[]Event{start, on("a", Checked, lint), on("a", Landed)}, "wrong_stage", InProgress, "prove",
		},
		"nothing precedes a start": {[]Event{on("a", Checked, lint)}, "not_started", Pending, ""},
		"a claim is exclusive":     {[]Event{start, start}, "claimed", InProgress, "build"},
		"format alone proves nothing": {
			[]Event{start, on("a", Checked, result("format", 0))}, "no_checks", InProgress, "build",
		},
		"an empty diff is not work": {
			[]Event{start, {Kind: Checked, Code: &Code{Tree: "a"}, Checks: []evidence.Result{lint}}}, "no_change", InProgress,
			"build",
		},
		"an edit goes through all gates": {after(proven, on("b", Stale)), "", InProgress, "build"},
		"a rebase owes the checks": {
			after(proven, on("b", Rebased), on("b", Landed)), "stale_evidence", InProgress, "land",
		},
		"a rechecked rebase lands": {
			after(proven, on("b", Rebased), on("b", Rechecked, test), on("b", Landed)), "", Done, "",
		},
		"a failed recheck goes back": {
			after(proven, on("b", Rebased), on("b", Rechecked, broken)), "", InProgress, "build",
		},
		"one retry is two attempts": {stuck[:3], "", InProgress, "prove"},
		"then a person decides":     {after(stuck, on("a", Checked, test)), "needs_human", NeedsHuman, "prove"},
		"release keeps the limit":   {after(stuck, Event{Kind: Released}, start), "", NeedsHuman, "prove"},
		"reopen keeps the limit":    {after(stuck, Event{Kind: Reopened}), "", NeedsHuman, "prove"},
		"resume is one more attempt": {
			after(stuck, Event{Kind: Resolved}, on("a", Checked, broken)), "", NeedsHuman, "prove",
		},
		"a waiver passes the stage": {after(stuck, waive("prove")), "", InProgress, "land"},
		"a waiver can come early": {
			[]Event{start, waive("prove"), on("a", Checked, lint)}, "", InProgress, "land",
		},
		"the landing cannot be waived": {after(proven, waive("land")), "unknown_gate", InProgress, "land"},
		"reopen voids a waiver": {
			[]Event{start, waive("build"), waive("prove"), {Kind: Reopened}}, "", InProgress, "build",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, strict)
			var refusal errcode.Code
			for i, e := range c.events {
				var refused *fault.Error
				if err := m.decide(e); errors.As(err, &refused) && i == len(c.events)-1 {
					refusal = refused.Code
				} else if err != nil {
					t.Fatalf("event %d: %v", i+1, err)
				}
			}
			if refusal != c.refusal || m.task.Status != c.status || m.task.Stage != c.stage {
				t.Errorf("got %q, %s at %q; want %q, %s at %q", refusal, m.task.Status, m.task.Stage, c.refusal,
					c.status, c.stage)
			}
		})
	}
}

func TestOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		result evidence.Result
		want   evidence.Outcome
	}{
		"an unknown runner":       {evidence.Result{}, evidence.Passed},
		"a passing suite":         {evidence.Result{Tests: &evidence.Tests{Passed: 2}}, evidence.Passed},
		"only skipped tests":      {evidence.Result{Tests: &evidence.Tests{Skipped: 2}}, evidence.NoTests},
		"a failure behind exit 0": {evidence.Result{Tests: &evidence.Tests{Passed: 2, Failed: 1}}, evidence.Failed},
		"a timeout":               {evidence.Result{Exit: 124, TimedOut: true}, evidence.TimedOut},
	} {
		if got := c.result.Outcome(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestReplayRefusesAnEditedJournal(t *testing.T) {
	for want, edit := range map[string]func(*Event){
		"belongs to task": func(e *Event) { e.Task = "2" },
		"is number 3":     func(e *Event) { e.Seq = 3 },
		"but claims":      func(e *Event) { e.Stage = "land" },
		"not allowed":     func(e *Event) { e.Kind = Landed },
	} {
		m := newMachine(t, strict)
		if err := errors.Join(m.decide(Event{Kind: Started}),
			m.decide(on("a", Checked, result("lint", 0)))); err != nil {
			t.Fatal(err)
		}
		task, _ := New("1").Replay(m.journal[0], m.definitions)
		edit(&m.journal[1])
		if _, err := task.Replay(m.journal[1], m.definitions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Whatever is tried, replay gives the live state, counters never fall, and
// nothing lands without a passing test of that very tree or a waiver.
func TestAnySequenceKeepsThePromise(t *testing.T) {
	kinds := []Kind{
		Started, Checked, Checked, Checked, Checked, Stale, Rebased, Rechecked, Landed, Landed, Waived, Resolved,
		Blocked, Unblocked, Released, Reopened,
	}
	rapid.Check(t, func(t *rapid.T) {
		m := newMachine(t, strict)
		passedOn := map[Hash]bool{}
		for range 80 {
			e := on(rapid.SampledFrom([]Hash{"a", "a", "b"}).Draw(t, "tree"), rapid.SampledFrom(kinds).Draw(t, "kind"),
				result("test", rapid.SampledFrom([]int{0, 0, 1}).Draw(t, "exit")))
			e.Gate, e.Reason = rapid.SampledFrom([]workflow.Gate{"prove", "config", "land"}).Draw(t, "gate"), "why"
			failures := m.task.Counters["tests"]
			if m.decide(e) != nil {
				continue
			}
			if (e.Kind == Checked || e.Kind == Rechecked) && e.Checks[0].Exit == 0 {
				passedOn[e.Code.Tree] = true
			}
			if e.Kind == Landed && !passedOn[e.Code.Tree] && !m.task.Waived("prove") {
				t.Fatalf("tree %s landed unproven", e.Code.Tree)
			}
			if m.task.Counters["tests"] < failures {
				t.Fatal("a counter fell")
			}
		}
		replayed := New("1")
		for _, e := range m.journal {
			var err error
			replayed, err = replayed.Replay(e, m.definitions)
			if err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(replayed, m.task) {
			t.Fatalf("replay gives %+v, want %+v", replayed, m.task)
		}
	})
}
