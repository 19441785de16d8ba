package followup

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// The plans take their marks from each case, one letter a task.
const (
	phases = `## Phase 1
- [%c] 1. First
- [%c] 2. Review
  - _PhaseReview: true_
## Phase 2
- [%c] 3. Second
- [%c] 4. Review
  - _PhaseReview: true_
`
	team = `- [%c] 1. Build
  - Role: executor
- [%c] 2. Test
  - Role: tester
  - Depends on: 1
- [%c] 3. Review
  - Role: reviewer
  - Depends on: 1
- [%c] 4. Release
  - Depends on: 3
`
)

type states map[plan.ID]flow.Task

func definition(t *testing.T, name string) *workflow.Workflow {
	source, _ := workflow.Builtin(name)
	w, err := workflow.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func facts(t *testing.T, w *workflow.Workflow, text, marks string, journals states) Facts {
	p, err := plan.Parse(fmt.Appendf(nil, text, marks[0], marks[1], marks[2], marks[3]))
	if err != nil {
		t.Fatal(err)
	}
	track := func(task *plan.Task) workflow.Track {
		candidate := workflow.Candidate{Role: task.Role()}
		if task.PhaseReview() {
			candidate.Traits = []workflow.Trait{workflow.PhaseReview}
		}
		return w.TrackFor(candidate)
	}
	return Facts{Plan: p, Workflow: w, Track: track, State: func(id plan.ID) (flow.Task, error) {
		state, found := journals[id]
		if !found {
			return flow.New(string(id)), nil
		}
		state.ID = string(id)
		state.Workflow, state.Track = w, track(p.Task(id))
		return state, nil
	}}
}

// outcome lists the steps, or gives the refusal's code. A step that records nothing is in brackets.
func outcome(f Facts, cause Cause) string {
	steps, err := f.After(cause)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return string(refusal.Code)
	}
	var texts []string
	for _, step := range steps {
		text := strings.TrimSpace(fmt.Sprintf("%s %s", step.Action, step.Task))
		if step.Event == nil {
			texts = append(texts, "("+text+")")
			continue
		}
		for _, finding := range step.Event.Findings {
			text += " " + finding.Issue
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func landed(tree flow.Hash) flow.Task {
	return flow.Task{Status: flow.Done, Landed: &flow.Event{Code: &flow.Code{Tree: tree}}}
}

func last(state flow.Task, kind flow.Kind) flow.Task {
	state.Last.Kind = kind
	return state
}

func TestWhatOutdatesAPhaseReview(t *testing.T) {
	w := definition(t, "tdd")
	done := landed("a")
	begun := flow.Task{Status: flow.InProgress, Stage: "experts"}
	spent := begun
	spent.Counters = map[workflow.Counter]int{"phase-resets": 3}
	aside := spent
	aside.Status = flow.Pending
	asking, _, _ := begun.Decide(flow.Event{Kind: flow.Escalated}, "ada", time.Time{}, nil)
	restarted := last(flow.New(""), flow.Restarted)
	reopen := Cause{Change: workflow.Reopening, Task: "1"}
	for name, c := range map[string]struct {
		marks    string
		journals states
		cause    Cause
		want     string
	}{
		"one that has not begun":       {"x   ", nil, reopen, ""},
		"one under way":                {"x-  ", states{"2": begun}, reopen, "restart 2"},
		"one that is done, no later":   {"xxxx", states{"2": done, "4": done}, reopen, "restart 2"},
		"one ticked by hand":           {"xx  ", nil, reopen, "restart 2"},
		"after a kill":                 {"xx  ", states{"2": restarted}, reopen, "(restart 2)"},
		"past its limit":               {"x-  ", states{"2": spent}, reopen, "escalate 2"},
		"once a person has answered":   {"x-  ", states{"2": last(spent, flow.Resolved)}, reopen, "restart 2"},
		"while a person is asked":      {"x-  ", states{"2": asking}, reopen, "needs_human"},
		"past its limit, and released": {"x   ", states{"2": aside}, reopen, "(refuse 2)"},
		"a later one under way":        {"xxx-", states{"2": done, "4": begun}, reopen, "escalate 4"},
		"that one answered": {
			"xxx-", states{"2": done, "4": last(begun, flow.Resolved)}, reopen, "restart 2, restart 4",
		},
		"a task added to its phase": {" x  ", states{"2": done}, Cause{Change: workflow.NewWork, Task: "1"}, "restart 2"},
		"a task of another phase":   {"xx  ", states{"2": done}, Cause{Change: workflow.NewWork, Task: "3"}, ""},
		"a landing": {
			"--  ", states{"1": done, "2": begun}, Cause{Change: workflow.AnyLanding, Task: "1"}, "",
		},
	} {
		if got := outcome(facts(t, w, phases, c.marks, c.journals), c.cause); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatFollowsAVerdictOnContext(t *testing.T) {
	w := definition(t, "lifecycle")
	failedAt := func(name workflow.StageName) flow.Task {
		stage := w.Stage(name)
		return flow.Task{
			Status: flow.Pending, VerdictAt: stage, Rounds: []flow.Round{{Rubric: stage.Rubric}},
			Findings: []grading.Finding{{Issue: "slow"}}, Last: flow.Event{Kind: flow.Reviewed},
		}
	}
	done, failed := landed("a"), failedAt("review")
	begun := flow.Task{Status: flow.InProgress, Stage: "review", Last: flow.Event{Time: time.Unix(1, 0)}}
	sent, _, _ := done.Decide(flow.Event{Kind: flow.SentBack, By: "3"}, "ada", time.Unix(1, 0), nil)
	fail, waive := Cause{Change: workflow.FailedVerdict, Task: "3"}, Cause{Change: workflow.WaivedVerdict, Task: "3"}
	for name, c := range map[string]struct {
		marks    string
		journals states
		cause    Cause
		want     string
	}{
		"its context onwards, but not what follows itself": {
			"xx-x", states{"1": done, "2": done, "3": failed, "4": done}, fail,
			"send back 1 slow, send back 2 slow, (step back 3)",
		},
		"its context alone": {
			"xx- ", states{"1": done, "2": done, "3": failedAt("checkpoint")}, fail, "send back 1 slow, (step back 3)",
		},
		"not what has yet to begin": {"x - ", states{"1": done, "3": failed}, fail, "send back 1 slow, (step back 3)"},
		"after a kill": {
			"-x- ", states{"1": sent, "2": done, "3": failed}, fail, "(send back 1), send back 2 slow, (step back 3)",
		},
		"waived": {"--  ", states{"1": sent, "2": sent, "3": failed}, waive, "reinstate 1, reinstate 2, (resume 3)"},
		"waived after a kill": {
			"-   ", states{"1": last(done, flow.Reinstated), "3": failed}, waive, "(reinstate 1), (resume 3)",
		},
		"waived too late": {"--  ", states{"1": begun, "2": sent, "3": failed}, waive, "too_late"},
		"its context lands": {
			"- - ", states{"1": done, "3": begun}, Cause{Change: workflow.AnyLanding, Task: "1"}, "send back 3",
		},
		"another lands meanwhile": {
			"x-- ", states{"2": done, "3": begun}, Cause{Change: workflow.AnyLanding, Task: "2"}, "",
		},
		"other code lands": {
			"x-x ", states{"2": landed("b"), "3": done}, Cause{Change: workflow.AnyLanding, Task: "2"}, "send back 3",
		},
		"the same code lands": {"x-x ", states{"2": done, "3": done}, Cause{Change: workflow.AnyLanding, Task: "2"}, ""},
		"what follows it lands": {
			"xxx-", states{"3": done, "4": landed("b")}, Cause{Change: workflow.AnyLanding, Task: "4"}, "",
		},
	} {
		f := facts(t, w, team, c.marks, c.journals)
		if got := outcome(f, c.cause); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if owed := f.Owed(); (len(owed) == 1) != (c.cause == fail) {
			t.Errorf("%s: %v are owed", name, owed)
		}
	}
}

func TestWhatFollowsTheFinalReview(t *testing.T) {
	f := facts(t, definition(t, "micro"), team, "xxxx", nil)
	review := flow.Event{Code: &flow.Code{}, Verdict: grading.Reject, Review: &grading.Review{Findings: []grading.Finding{
		{Grade: "issue", Tag: "3", Issue: "slow"}, {Grade: "issue", Tag: "1", Issue: "wrong"},
	}}}
	f.PlanState = flow.Plan{Gated: &flow.Event{}, Judged: &review, Reviews: []flow.Event{review}}
	for cause, want := range map[Cause]string{
		{Change: workflow.FailedVerdict}:      "send back 1 wrong, send back 3 slow, void gate",
		{Change: workflow.NewWork, Task: "2"}: "void gate",
	} {
		if got := outcome(f, cause); got != want {
			t.Errorf("%s: got %q, want %q", cause.Change, got, want)
		}
	}
	for verdict, want := range map[grading.Verdict]int{grading.Reject: 1, grading.Accept: 0, grading.Escalate: 0} {
		review.Verdict = verdict
		if owed := f.Owed(); len(owed) != want {
			t.Errorf("after %s: %q are owed", verdict, owed)
		}
	}
}
