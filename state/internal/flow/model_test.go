package flow_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// The model puts one task through random commands, edits and verdicts. -rapid.checks sets the number of walks.
var walkLength = flag.Int("model-steps", 60, "the most steps in one walk of the model")

// tally counts what the walks did, so that a model that gets nowhere fails.
type tally struct {
	walks, steps, events, finishes int
	seen                           map[string]int
}

func (t *tally) note(e flow.Event) {
	t.events++
	t.seen["at "+string(e.Stage)]++
	t.seen[string(e.Status)]++
	t.seen[string(e.Kind)]++
}

// step is one thing that somebody does. It is plain data, so rapid can shorten a walk that fails.
type step struct {
	Action, Actor string
	Check         evidence.CheckName
	Luck          luck
	// Nth chooses a stage, a gate, an expert or an earlier change. Opinion chooses a review.
	Nth, Opinion int
	// Flags are the bits of what else can vary.
	Flags uint8
}

func (s step) flag(bit int) bool { return s.Flags>>bit&1 == 1 }

// actions says how often each is drawn. Most are work at the task's own stage, or the walks would not get far.
var actions = map[string]int{
	"obey": 30, "try": 24, "try elsewhere": 2, "land": 2, "edit": 5, "undo": 2, "home moves": 4,
	"waive here": 2, "waive": 2, "resolve": 2, "start": 2, "reopen": 2, "block": 1, "unblock": 1, "release": 2,
	"reset":    1,
	"escalate": 1, "restart": 1, "send back": 1, "reinstate": 1, "move": 1, "revert": 1, "redefine": 1, "redesign": 1,
}

// pick draws evenly, where rapid's own integers favour the small.
func pick[T any](t *rapid.T, label string, from ...T) T {
	return from[rapid.Uint64().Draw(t, label)*0x9e3779b97f4a7c15>>40%uint64(len(from))]
}

func walks() *rapid.Generator[[]step] {
	var weighted []string
	for _, action := range slices.Sorted(maps.Keys(actions)) {
		weighted = append(weighted, slices.Repeat([]string{action}, actions[action])...)
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		return step{
			Action: pick(t, "action", weighted...),
			Actor:  pick(t, "actor", author, "ADA", "bob", "reviewer", "cy", "cy"),
			Check: pick[evidence.CheckName](t, "check", "test", "test", "test", "task", "task", "lint", "format", "build",
				"artifact", "run", "smoke"),
			Luck: pick(t, "luck", passes, fails, fails, fails, failsQuiet, mostPass, tooFewPass, findsNoTest, hangs,
				isMissing),
			Nth: rapid.IntRange(0, 30).Draw(t, "nth"), Opinion: rapid.IntRange(0, 6).Draw(t, "opinion"),
			Flags: rapid.Uint8().Draw(t, "flags"),
		}
	}), *walkLength*2/3, *walkLength)
}

var asides = map[string]flow.Kind{
	"block": flow.Blocked, "unblock": flow.Unblocked, "release": flow.Released, "reset": flow.Reset,
	"escalate": flow.Escalated,
	"restart":  flow.Restarted, "send back": flow.SentBack, "reinstate": flow.Reinstated, "resolve": flow.Resolved,
}

func (w *world) take(s step) {
	stages := w.workflows[0].Stages
	m := move{
		actor: s.Actor, unlucky: s.Check, luck: s.Luck, opinion: s.Opinion,
		testFile: !s.flag(0), noChange: s.flag(1), unmet: s.flag(2), mend: s.flag(3) && s.flag(4), hasty: s.flag(5) &&
			s.flag(0),
	}
	switch gates := w.workflows[0].Gates(); {
	case s.Action == "obey" && w.task.Status == flow.Done && s.flag(1) && s.flag(2):
		w.revert(s.Actor)
	case s.Action == "obey" && w.task.Status == flow.Done:
		w.reopen(s.Actor)
	case s.Action == "obey":
		w.obey()
	case s.Action == "try" && w.task.Stage != "":
		m.stage = w.task.At()
		if m.stage.Rubric != nil && len(m.stage.Rubric.Experts) > 0 {
			m.expert = w.oracle.experts[s.Nth%len(w.oracle.experts)]
		}
		w.play(m)
	case s.Action == "try elsewhere":
		m.stage = &stages[s.Nth%len(stages)]
		w.play(m)
	case s.Action == "land":
		m.stage = w.workflows[0].Stage("land")
		w.play(m)
	case s.Action == "edit":
		w.edit()
	case s.Action == "undo":
		w.files.change = max(0, w.files.change-1-s.Nth%3)
	case s.Action == "home moves":
		w.files.base++
	case s.Action == "waive here" && w.task.VerdictAt != nil:
		w.aside(flow.Event{Kind: flow.Waived, Gate: workflow.Gate(w.task.VerdictAt.Name)}, s.Actor)
	case s.Action == "waive here":
		w.aside(flow.Event{Kind: flow.Waived, Gate: workflow.Gate(w.task.Stage)}, s.Actor)
	case s.Action == "waive":
		w.aside(flow.Event{Kind: flow.Waived, Gate: gates[s.Nth%len(gates)]}, s.Actor)
	case s.Action == "start", s.Action == "try":
		w.start(s.Actor, s.flag(1) && s.flag(2))
	case s.Action == "reopen":
		w.reopen(s.Actor)
	case s.Action == "move":
		w.record(flow.Event{Kind: flow.Moved, Home: &flow.Home{Branch: "other", Base: w.code().Base}}, s.Actor)
		w.files.base++
	case s.Action == "revert":
		w.revert(s.Actor)
	case s.Action == "redefine":
		w.edition = 1 - w.edition
	case s.Action == "redesign":
		w.design++
	default:
		w.aside(flow.Event{Kind: asides[s.Action], Revise: s.flag(1), By: "9"}, s.Actor)
	}
}

// longestWayOn is well over the 13 commands that a phase review takes, with a round of rework.
const longestWayOn = 40

// finish proves that there is a way on: it follows the `Next:` lines, in a copy of the world, to done.
func (w *world) finish() {
	honest := w.fork()
	for range longestWayOn {
		if honest.task.Status == flow.Done || honest.fault != "" {
			break
		}
		honest.obey()
	}
	w.tally.finishes++
	if honest.fault != "" {
		w.failf("%s (on the way on)", honest.fault)
	} else if honest.task.Status != flow.Done {
		w.failf("no way on: `%s` leads nowhere", honest.task.Next())
	}
}

// walk takes the steps, and returns the first fault.
func (w *world) walk(steps []step) string {
	w.tally.walks++
	for _, s := range steps {
		events := len(w.lines)
		w.tally.steps++
		w.take(s)
		if len(w.lines) > events && w.task.Status != flow.Done {
			w.finish()
		}
		if w.fault != "" {
			return w.fault
		}
	}
	// Replay compares each event's stage and status as it goes, so the states on the way are covered too.
	if replayed, err := w.replayed(); err != nil || !reflect.DeepEqual(replayed, w.task) {
		w.failf("replay: %v gives\n%+v\nand the live state is\n%+v", err, replayed, w.task)
	}
	return w.fault
}

// editions returns two texts of a built-in workflow, with the sabotage's edit.
func editions(t testing.TB, name string, s sabotage) (both [2]*workflow.Workflow) {
	source, _ := workflow.Builtin(name)
	if !bytes.Contains(source, []byte(s.old)) {
		t.Fatalf("%s lacks %q", name, s.old)
	}
	for i := range both {
		var err error
		if both[i], err = workflow.Parse(fmt.Appendf(bytes.Replace(source, []byte(s.old), []byte(s.new), 1), "# %d\n",
			i)); err != nil {
			t.Fatal(err)
		}
	}
	return both
}

// Nothing lands without fresh evidence and its reviews, or a waiver that the tick shows. Limits hold, counters
// never fall, replay gives the live state, and from every state the `Next:` lines lead to done.
func TestModel(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(promises)) {
		t.Run(name, func(t *testing.T) {
			p, counts, generator := promises[name], &tally{seen: map[string]int{}}, walks()
			workflows := editions(t, p.workflow, sabotage{})
			rapid.Check(t, func(t *rapid.T) {
				w := newWorld(p, workflows, sabotage{}, counts)
				if fault := w.walk(generator.Draw(t, "steps")); fault != "" {
					t.Fatalf("%s\n%s", fault, bytes.Join(w.lines, []byte("\n")))
				}
			})
			wanted := strings.Fields("done needs_human blocked waived resolved released reopened reset " +
				"sent_back restarted stale rebased moved")
			for stage := range strings.FieldsSeq(p.stages) {
				wanted = append(wanted, "at "+stage)
			}
			for _, what := range wanted {
				if counts.seen[what] == 0 {
					t.Errorf("no walk came to: %s", what)
				}
			}
			t.Logf("%d walks, %d steps, %d events, %d landings, %d ways on", counts.walks, counts.steps, counts.events,
				counts.seen["landed"], counts.finishes)
		})
	}
}

func TestModelCoversEveryTrackAndStage(t *testing.T) {
	for _, name := range workflow.Builtins() {
		builtin := editions(t, name, sabotage{})[0]
		tracks, stages := map[workflow.TrackName]bool{}, []string{}
		for _, p := range promises {
			if p.workflow == name {
				tracks[builtin.TrackFor(p.task).Name], stages = true, append(stages, strings.Fields(p.stages)...)
			}
		}
		if len(tracks) != len(builtin.Tracks)+1 {
			t.Errorf("%s: the model takes only the tracks %v", name, tracks)
		}
		for _, stage := range builtin.Stages {
			if !slices.Contains(stages, string(stage.Name)) {
				t.Errorf("%s: the model need not come to stage %s", name, stage.Name)
			}
		}
	}
}
