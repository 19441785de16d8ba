package flow_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// Any journal is refused at a line that it has, or leaves a task that can be shown and that its own events give again.
func FuzzJournal(f *testing.F) {
	known := map[workflow.Digest]*workflow.Workflow{}
	for _, p := range promises {
		workflows := editions(f, p.workflow, sabotage{})
		known[workflows[0].Digest] = workflows[0]
		w := newWorld(p, workflows, sabotage{}, &tally{seen: map[string]int{}})
		for w.task.Status != flow.Done {
			w.obey()
		}
		w.take(step{Action: "reopen"})
		w.take(step{Action: "waive here"})
		w.take(step{Action: "send back"})
		f.Add(bytes.Join(w.lines, []byte("\n")))
	}
	f.Add([]byte(`{"v":1,"seq":1,"type":"gated","code":{},"final":{"verdict":"PASS","review_owed":true}}` +
		"\n" + `{"v":1,"seq":2,"type":"reviewed","code":{},"review":{},"verdict":"pass"}`))
	location := plan.Locate("demo/tasks.md")
	reader := func(data []byte) *journal.Reader {
		r := journal.NewReader(location, func(name string) ([]byte, error) {
			if strings.HasSuffix(name, ".toml") {
				return nil, errors.ErrUnsupported
			}
			return data, nil
		})
		for _, w := range known {
			r.Know(w)
		}
		return r
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if planState, err := reader(data).Plan(); err == nil && planState.Passed() &&
			planState.Gated.Final.Verdict == evidence.Fail {
			t.Fatal("a failed gate stands passed")
		}
		task, err := reader(data).Task("1")
		if refusal := new(journal.Error); errors.As(err, &refusal) && refusal.Line >= 1 &&
			refusal.Line <= 1+bytes.Count(data, []byte("\n")) {
			return
		} else if err != nil {
			t.Fatalf("the refusal names no line: %v", err)
		}
		task.Next()
		if task.InFlight() {
			task.Shape()
			task.Attempt()
			task.Rework()
			task.Dropped()
		} else if task.Status == flow.Done && task.Log().Name == "" {
			t.Fatal("it is done without a log")
		}
		events, _ := reader(data).Events("1")
		var written []byte
		for _, e := range events {
			line, err := journal.Encode(e)
			if err != nil {
				return
			}
			written = append(append(written, line...), "\r\n"...)
		}
		again, err := reader(append(written, `{"v":1,"se`...)).Task("1")
		if err != nil || again.Status != task.Status || again.Stage != task.Stage || again.Last.Seq != len(events) ||
			!reflect.DeepEqual(again.Counters, task.Counters) {
			t.Fatalf("written again, with a torn line after it, it gives %+v, %v", again, err)
		}
	})
}

// In any definition that is accepted, every command ends, and a task whose checks all fail and whose reviews are absent
// never lands.
func FuzzWorkflow(f *testing.F) {
	for _, name := range workflow.Builtins() {
		source, _ := workflow.Builtin(name)
		f.Add(source, []byte{0, 1, 2, 3, 4, 5, 6, 7, 9, 11})
	}
	f.Fuzz(func(t *testing.T, source, waivers []byte) {
		w, err := workflow.Parse(source)
		if _, flaws, inspectErr := workflow.Inspect(source); err != nil {
			if inspectErr == nil && len(flaws) == 0 {
				t.Fatalf("`workflow check` finds nothing, and Parse: %v", err)
			}
			return
		}
		definitions := (&world{workflows: [2]*workflow.Workflow{w, w}}).definitions
		tracks, gates := []workflow.TrackName{""}, w.Gates()
		for _, track := range w.Tracks {
			tracks = append(tracks, track.Name, workflow.TrackName(track.When))
		}
		for _, track := range tracks {
			task := flow.New("1")
			try := func(e flow.Event) {
				e.Claim = &flow.Claim{Definition: w.Digest, Base: "0", Track: track}
				e.Code = &flow.Code{Tree: "1", Files: 1}
				e.Reason = "why"
				e.Parts = []flow.Part{{ID: "A"}, {ID: "B"}}
				e.TestFiles = []string{"a_test.go"}
				e.Landing = &flow.Landing{Log: "a"}
				e.Log = &flow.Log{Name: "a"}
				e.Checks = []evidence.Result{{Check: evidence.Check{Name: evidence.CheckTest}, Exit: 1}}
				e.Criteria = []flow.Criterion{{Text: "a", Met: true}}
				task, _, _ = task.Decide(e, "ada", time.Time{}, definitions)
				task.Next()
			}
			kinds := []flow.Kind{
				flow.Started, flow.Checked, flow.Reported, flow.Committed, flow.Logged, flow.Landed, flow.Resolved,
			}
			for _, kind := range slices.Repeat(kinds, 2*len(w.Stages)) {
				try(flow.Event{Kind: kind})
				if task.Status == flow.Done {
					t.Fatalf("on track %q a task lands with no check passed", track)
				}
			}
			for _, n := range waivers[:min(len(waivers), 20)] {
				try(flow.Event{Kind: flow.Waived, Gate: gates[int(n)%len(gates)]})
				try(flow.Event{Kind: flow.Checked})
			}
		}
	})
}
