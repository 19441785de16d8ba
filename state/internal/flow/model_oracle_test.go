package flow_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// promise is what a tick means for one kind of task. It is written from the docs, and reads no definition.
type promise struct {
	workflow string
	task     workflow.Candidate
	// checks must each have passed, when they last ran, on the tree that lands. A waiver of one of standIns excuses
	// them all.
	checks, standIns []string
	// reviews must each have passed the change that lands. experts must each have passed the work at some point.
	reviews, experts []string
	// reports are owed once for each landing. red and steps are owed before the first.
	reports []string
	red     bool
	steps   []string
	// retries says how often a stage may fail before a person is asked.
	retries map[string]int
	// noTests and mostTests accept a run of no tests, and one in which 96% pass. noChange accepts an empty diff.
	noTests, mostTests, noChange bool
	// judge is true of a verdict on the work of others.
	judge bool
	// stages are those at which the walks must have stood.
	stages string
}

var (
	everyCheck = []string{"format", "lint", "test", "task"}
	tddRetries = map[string]int{"red": 2, "green": 3, "review": 3, "experts": 2}
)

var promises = map[string]promise{
	"quick": {workflow: "quick", checks: everyCheck, standIns: []string{"implement"}, stages: "implement land"},
	"micro": {
		workflow: "micro", checks: []string{"run", "task"}, standIns: []string{"implement"},
		reviews: []string{"spec-review", "quality-review"},
		retries: map[string]int{"spec-review": 2, "quality-review": 1},
		stages:  "implement spec-review quality-review land",
	},
	"tdd": {
		workflow: "tdd", checks: everyCheck, standIns: []string{"test-quality", "simplify", "recheck"},
		reviews: []string{"review"},
		reports: []string{"test-quality"}, red: true, retries: tddRetries,
		stages: "red green refactor test-quality simplify review commit log land rework recheck",
	},
	"tdd without tests": {
		workflow: "tdd", task: workflow.Candidate{Traits: []workflow.Trait{workflow.TDDSkip}}, checks: everyCheck,
		standIns: []string{"implement", "rework", "recheck"},
		reviews:  []string{"review"}, retries: tddRetries, noTests: true,
		stages: "implement review commit log land rework recheck",
	},
	"tdd phase": {
		workflow: "tdd", task: workflow.Candidate{Traits: []workflow.Trait{workflow.PhaseReview}},
		checks:   []string{"test", "build", "integration", "smoke", "task"},
		standIns: []string{"integration", "rework", "recheck"},
		reviews:  []string{"review"}, experts: []string{"spec", "auth", "owasp", "performance", "maintainability"},
		retries: tddRetries, noChange: true, stages: "integration experts review commit log land rework recheck",
	},
	"lifecycle": {
		workflow: "lifecycle", checks: []string{"artifact", "test", "task"}, standIns: []string{"implement"},
		reports: []string{"result"},
		retries: map[string]int{"implement": 3}, stages: "implement result land",
	},
	"lifecycle document": {
		workflow: "lifecycle", task: workflow.Candidate{Role: "writer"}, checks: []string{"artifact", "task"},
		standIns: []string{"document"},
		reports:  []string{"document"}, retries: map[string]int{"document": 2}, noChange: true, stages: "document land",
	},
	"lifecycle executor": {
		workflow: "lifecycle", task: workflow.Candidate{Role: "executor"}, checks: []string{"build", "task"},
		standIns: []string{"build", "rebuild"},
		reports:  []string{"result"}, steps: []string{"A", "B"},
		retries: map[string]int{"build": 3, "converge": 3, "rebuild": 3},
		stages:  "build converge rebuild result land",
	},
	"lifecycle tester": {
		workflow: "lifecycle", task: workflow.Candidate{Role: "tester"}, checks: []string{"test", "task"},
		standIns: []string{"validate"},
		reports:  []string{"result"}, retries: map[string]int{"validate": 9}, mostTests: true, noChange: true,
		stages: "validate result land",
	},
	"lifecycle checkpoint": {
		workflow: "lifecycle", task: workflow.Candidate{Role: "supervisor"}, reviews: []string{"checkpoint"}, judge: true,
		noChange: true, stages: "checkpoint land",
	},
	"lifecycle quality": {
		workflow: "lifecycle", task: workflow.Candidate{ID: "QUALITY-001", Role: "reviewer"}, reviews: []string{"quality"},
		retries: map[string]int{"quality": 2}, judge: true, noChange: true, stages: "quality land",
	},
	"lifecycle review": {
		workflow: "lifecycle", task: workflow.Candidate{ID: "REVIEW-001", Role: "reviewer"}, reviews: []string{"review"},
		retries: map[string]int{"review": 3}, judge: true, noChange: true, stages: "review land",
	},
}

// tree is the working files: one version of the task's change, on one version of home. Change 0 is no change.
type tree struct{ change, base int }

type run struct {
	on    tree
	check string
}

type verdict struct {
	change  int
	passes  bool
	byOwner bool
}

// oracle is the test's own record of what really happened. It is told which commands were accepted, and nothing of why.
type oracle struct {
	promise
	passed   map[run]bool
	verdicts map[string]verdict // by stage, or by expert
	// did holds the reports, steps and red run that were made, and the empty diffs that were explained.
	did map[string]bool
	// waived holds each gate that a person has excused: true until a reopening voids that.
	waived   map[string]bool
	owners   map[string]bool
	failures map[string]int
	// asked is true from the moment that a person must decide until one has.
	asked, landedBefore bool
}

func newOracle(p promise) oracle {
	return oracle{
		promise: p, passed: map[run]bool{}, verdicts: map[string]verdict{}, did: map[string]bool{},
		waived: map[string]bool{}, owners: map[string]bool{}, failures: map[string]int{},
	}
}

func (o oracle) clone() oracle {
	o.passed, o.verdicts, o.did = maps.Clone(o.passed), maps.Clone(o.verdicts), maps.Clone(o.did)
	o.waived, o.owners, o.failures = maps.Clone(o.waived), maps.Clone(o.owners), maps.Clone(o.failures)
	return o
}

func (o *oracle) workedOn(actor string) {
	if !o.judge {
		o.owners[strings.ToLower(actor)] = true
	}
}

// failed counts a failure, and returns whether that is one more than the stage may have.
func (o *oracle) failed(stage, step string) bool {
	retries, bounded := o.retries[stage]
	o.failures[stage+step]++
	return bounded && o.failures[stage+step] > retries
}

// beginAgain is for work that starts from nothing: nothing that was shown of the earlier work counts for it.
func (o *oracle) beginAgain() {
	clear(o.did)
	clear(o.verdicts)
	clear(o.waived)
}

// objection says why the tree may not land, or returns "". A waiver counts if a person gave it, and the tick shows it.
func (o *oracle) objection(landing tree, shown []flow.Waiver) string {
	// A voided waiver still accounts for a stage that lies behind, but never for the checks or reviews of what lands.
	wasExcused := func(gates ...string) bool {
		return slices.ContainsFunc(shown, func(w flow.Waiver) bool {
			_, given := o.waived[string(w.Gate)]
			return given && slices.Contains(gates, string(w.Gate))
		})
	}
	excused := func(gates ...string) bool {
		return slices.ContainsFunc(gates, func(gate string) bool { return o.waived[gate] && wasExcused(gate) })
	}
	for _, check := range o.checks {
		if !o.passed[run{landing, check}] && !excused(check, "checks."+check) && !excused(o.standIns...) {
			return fmt.Sprintf("unchecked: %s has not passed on %v", check, landing)
		}
	}
	for _, stage := range o.reviews {
		if v := o.verdicts[stage]; !excused(stage) && (!v.passes || v.change != landing.change || v.byOwner) {
			return fmt.Sprintf("unreviewed: the last %s is %+v, and %v lands", stage, v, landing)
		}
	}
	for _, expert := range o.experts {
		if v := o.verdicts[expert]; !wasExcused("experts") && (!v.passes || v.byOwner) {
			return fmt.Sprintf("unreviewed: the last word of expert %s is %+v", expert, v)
		}
	}
	for _, stage := range o.reports {
		if !o.did[stage] && !wasExcused(stage) {
			return "unreported: " + stage
		}
	}
	if o.red && !o.landedBefore && !o.did["red"] && !wasExcused("red", "test") {
		return "never red"
	}
	for _, step := range o.steps {
		if !o.landedBefore && !o.did["step "+step] && !wasExcused("converge") {
			return "unconverged: step " + step
		}
	}
	if landing.change == 0 && !o.noChange && !o.did["no change"] && !excused(o.standIns...) {
		return "no work: the diff is empty, and nobody said why"
	}
	return ""
}
