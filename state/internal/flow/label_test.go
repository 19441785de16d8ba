package flow

import (
	"testing"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

func TestLabelIsTheWeakestThatApplies(t *testing.T) {
	lost := evidence.TestList{Names: []string{"old"}}
	witness := []evidence.Witness{{Name: "new"}}
	landed := func(c *evidence.Comparison, change func(*Task)) Task {
		last := &Evidence{Stage: "prove", Checks: []evidence.Result{result(evidence.CheckTest, 0)}, Comparison: c}
		task := Task{Status: Done, Landed: &Event{Kind: Landed}, Evidence: last}
		if change != nil {
			change(&task)
		}
		return task
	}
	waive := func(t *Task) { t.Waivers = []Waiver{{Gate: "lint"}} }
	signOff := func(t *Task) { t.Landed.Kind, t.Evidence = SignedOff, nil }
	noCheck := func(t *Task) { t.Evidence.Checks = []evidence.Result{result(evidence.CheckFormat, 0)} }
	for name, c := range map[string]struct {
		task Task
		want Label
	}{
		"a witness":                 {landed(&evidence.Comparison{Witnesses: witness}, nil), LabelProven},
		"no witness":                {landed(&evidence.Comparison{}, nil), LabelChecked},
		"no comparison":             {landed(nil, nil), LabelChecked},
		"a witness and a lost test": {landed(&evidence.Comparison{Witnesses: witness, Lost: lost}, nil), LabelOverridden},
		"those and a waiver":        {landed(&evidence.Comparison{Witnesses: witness, Lost: lost}, waive), LabelWaived},
		"a sign-off":                {landed(nil, signOff), LabelManual},
		"a reworded sign-off":       {landed(nil, func(t *Task) { signOff(t); t.Reworded = true }), LabelStale},
		"no check":                  {landed(nil, noCheck), LabelUnproven},
		"no check, and reworded":    {landed(nil, func(t *Task) { noCheck(t); t.Reworded = true }), LabelUnproven},
	} {
		if got := c.task.Label(); got != c.want {
			t.Errorf("%s: the label is %s, want %s", name, got, c.want)
		}
	}
}

func TestAnotherTextPassesTheGatesAgain(t *testing.T) {
	worded := func(e Event, digest string) Event {
		e.Text = &Wording{Digest: digest}
		return e
	}
	verified := func() *machine {
		m := newMachine(t, strict)
		lint, test := on("a", Checked, result(evidence.CheckLint, 0)), on("a", Checked, result(evidence.CheckTest, 0))
		for _, e := range []Event{worded(Event{Kind: Started}, "old"), lint, test} {
			if err := m.decide(e); err != nil {
				t.Fatal(err)
			}
		}
		return m
	}
	if err := verified().decide(worded(on("a", Landed), "new")); err == nil {
		t.Error("a task landed under a text that its gates had not seen")
	}
	for name, c := range map[string]struct {
		events []Event
		want   workflow.StageName
	}{
		"a rewording":           {[]Event{worded(Event{Kind: Reworded}, "new")}, "build"},
		"one while set aside":   {[]Event{{Kind: Released}, worded(Event{Kind: Started}, "new")}, "build"},
		"a start with the same": {[]Event{{Kind: Released}, worded(Event{Kind: Started}, "old")}, "land"},
	} {
		m := verified()
		for _, e := range c.events {
			if err := m.decide(e); err != nil {
				t.Fatal(err)
			}
		}
		if m.task.Stage != c.want || len(m.task.Counters) > 0 {
			t.Errorf("%s: the task is at %s with %v, want %s", name, m.task.Stage, m.task.Counters, c.want)
		}
	}
}
