package flow_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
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
	workflows       [2]*workflow.Workflow
	edition, design int
	newest          int // the newest change
	sabotage        sabotage
	tally           *tally
	// fault is the first thing that went wrong.
	fault string
}

func newWorld(p promise, workflows [2]*workflow.Workflow, s sabotage, counts *tally) *world {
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

func (w *world) definitions(digest workflow.Digest) (*workflow.Workflow, error) {
	return w.workflows[slices.IndexFunc(w.workflows[:], func(d *workflow.Workflow) bool { return d.Digest == digest })], nil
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
	reader := journal.NewReader(plan.Locate("demo/tasks.md"), func(string) ([]byte, error) {
		return bytes.Join(w.lines, []byte("\n")), nil
	})
	reader.Know(w.workflows[0])
	reader.Know(w.workflows[1])
	return reader.Task("1")
}

func (w *world) claim() *flow.Claim {
	workflow := w.workflows[w.edition]
	claim := &flow.Claim{
		Definition: workflow.Digest, Base: w.code().Base, Track: workflow.TrackFor(w.oracle.task).Name,
		Design: strconv.Itoa(w.design),
	}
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

// revert takes, as the command does, only a task that is done.
func (w *world) revert(actor string) {
	if w.task.Status == flow.Done && w.record(flow.Event{Kind: flow.Reverted, Reason: "why"}, actor) {
		w.oracle.beginAgain()
		w.files.base++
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
		*o = w.sentBack.clone()
		if !o.landedBefore {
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
