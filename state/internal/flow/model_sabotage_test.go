package flow_test

import (
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/flow"
)

// sabotage breaks a gate behind the oracle's back.
type sabotage struct {
	// old is replaced by new in the workflow's text.
	old, new string
	// lie changes what the engine is told, as a faulty command would.
	lie func(flow.Task, *flow.Event, *string)
	// meddle changes what the engine concludes, as a faulty rule would.
	meddle func(*flow.Task)
}

func lieAbout(kind flow.Kind, lie func(flow.Task, *flow.Event)) sabotage {
	return sabotage{lie: func(task flow.Task, e *flow.Event, _ *string) {
		if e.Kind == kind {
			lie(task, e)
		}
	}}
}

func meddleAfter(kind flow.Kind, meddle func(*flow.Task)) sabotage {
	return sabotage{meddle: func(task *flow.Task) {
		if task.Last.Kind == kind {
			meddle(task)
		}
	}}
}

// The model can fail: it catches each of these, and for the right reason.
func TestModelCatchesABrokenGate(t *testing.T) {
	generator := walks()
	var examples [][]step
	for name, c := range map[string]struct {
		promise, fault string
		sabotage
	}{
		"a check is left out": {"quick", "unchecked", sabotage{old: `"lint", `}},
		"a review is passed by": {
			"micro", "unreviewed", sabotage{old: `pass = "spec-review"`, new: `pass = "quality-review"`},
		},
		"an edit skips the review": {
			"tdd", "unreviewed", sabotage{old: "pass = \"review\"\n\n", new: "pass = \"commit\"\n\n"},
		},
		"a security finding passes": {
			"tdd", "unreviewed", sabotage{old: `"security", leads_to = "fail"`, new: `"security", leads_to = "pass"`},
		},
		"a threshold is too low": {
			"micro", "unreviewed", sabotage{old: "threshold = 60", new: "threshold = 50"},
		},
		"an expert's objection passes": {
			"tdd phase", "unreviewed", sabotage{old: `"high", leads_to = "fail"`, new: `"high", leads_to = "pass"`},
		},
		"red is left out": {
			"tdd", "never red", sabotage{
				old: "[[track]]", new: "[[track]]\nname = \"all\"\ntask = \"*\"\nfirst = \"green\"\n[[track]]",
			},
		},
		"a limit is too high": {"micro", "over the limit", sabotage{old: "quality = 1", new: "quality = 2"}},
		"a pass rate is too low": {
			"lifecycle tester", "unchecked", sabotage{old: "pass_rate = 95", new: "pass_rate = 90"},
		},
		"a step's criteria are skipped": {
			"lifecycle executor", "unconverged", sabotage{old: `pass = "converge"`, new: `pass = "result"`},
		},
		"a low score asks nobody": {
			"lifecycle quality", "no person is asked",
			sabotage{old: `below = 80, leads_to = "escalate"`, new: `below = 70, leads_to = "escalate"`},
		},

		"an edit is taken for a rebase": {
			"micro", "unreviewed", lieAbout(flow.Stale, func(_ flow.Task, e *flow.Event) { e.Kind = flow.Rebased }),
		},
		"an empty diff counts": {
			"quick", "no work", lieAbout(flow.Checked, func(_ flow.Task, e *flow.Event) { e.Code.Files = 1 }),
		},
		"the landing does not look": {"quick", "unchecked", lieAbout(flow.Landed, func(task flow.Task, e *flow.Event) {
			if task.Evidence != nil {
				e.Code = &task.Evidence.Code
			}
		})},
		"the exit status is all that is read": {"quick", "unchecked",
			lieAbout(flow.Checked, func(_ flow.Task, e *flow.Event) {
				for i := range e.Checks {
					e.Checks[i].Tests = nil
				}
			})},
		"nobody knows who reviews": {
			"lifecycle review", "unreviewed",
			sabotage{lie: func(_ flow.Task, _ *flow.Event, actor *string) { *actor = "somebody" }},
		},
		"an answer is never taken": {
			"tdd", "no way on", lieAbout(flow.Resolved, func(_ flow.Task, e *flow.Event) { e.Kind = flow.Escalated }),
		},

		"a rebase owes no checks": {"quick", "unchecked", meddleAfter(flow.Rebased, func(task *flow.Task) {
			task.Evidence = &flow.Evidence{Code: task.Evidence.Code}
		})},
		"a release clears the counters": {
			"tdd", "counter fell", meddleAfter(flow.Released, func(task *flow.Task) { task.Counters = nil }),
		},
		"a waiver is not shown": {
			"micro", "un", meddleAfter(flow.Landed, func(task *flow.Task) { task.Waivers = nil }),
		},
		"a waiver comes from nowhere": {"micro", "unreviewed", meddleAfter(flow.Started, func(task *flow.Task) {
			task.Waivers = []flow.Waiver{{Gate: "spec-review"}}
		})},
		"a reopening answers for a person": {
			"micro", "no person answered", meddleAfter(flow.Reopened, func(task *flow.Task) {
				task.Status = flow.InProgress
			}),
		},
		"the journal misses something": {
			"quick", "replay", meddleAfter(flow.Started, func(task *flow.Task) { task.Raised = true }),
		},
	} {
		p := promises[c.promise]
		workflows, caught := editions(t, p.workflow, c.sabotage), ""
		for seed := 0; seed < 500 && !strings.HasPrefix(caught, c.fault); seed++ {
			if seed == len(examples) {
				examples = append(examples, generator.Example(seed))
			}
			caught = newWorld(p, workflows, c.sabotage, &tally{seen: map[string]int{}}).walk(examples[seed])
		}
		if !strings.HasPrefix(caught, c.fault) {
			t.Errorf("%s: no walk ends in %q", name, c.fault)
		}
	}
}
