package flow_test

import "github.com/notch/notch/state/internal/flow/grading"

// meaning is what the docs say that a review leads to.
type meaning int

const (
	accepts meaning = iota
	rejects
	escalates
)

type opinion struct {
	grading.Review
	means meaning
}

func (o opinion) finding(grade string, means meaning) opinion {
	o.Findings, o.means = []grading.Finding{{Grade: grade, Issue: "a fault"}}, means
	return o
}

func (o opinion) scoring(value float64, means meaning, names ...string) opinion {
	o.Scores, o.means = nil, means
	for _, name := range names {
		o.Scores = append(o.Scores, grading.Score{Name: name, Value: value})
	}
	return o
}

func marking(mark string, value float64, means meaning) opinion {
	return opinion{grading.Review{Scores: []grading.Score{{Name: "a check", Mark: mark, Value: value}}}, means}
}

// opinions holds reviews for each stage that takes one. The first is clean.
var opinions = func() map[string][]opinion {
	observed := opinion{Review: grading.Review{Observations: map[string]string{}}}
	for _, key := range []string{
		"style", "design", "security", "spec_compliance", "test_quality", "design_conformance",
	} {
		observed.Observations[key] = "seen"
	}
	expert := opinion{Review: grading.Review{Summary: "seen"}}
	marks := []string{"correctness", "completeness", "quality"}
	dimensions := []string{"completeness", "consistency", "traceability", "depth"}
	quality := opinion{Review: grading.Review{Notes: grading.Answers{"strengths": {"short"}}}}.scoring(3, accepts, marks...)
	code := opinion{}.scoring(9, accepts, "quality", "security", "architecture", "requirements")
	return map[string][]opinion{
		"tdd review": {
			observed, observed.finding("A", accepts), observed.finding("B", rejects), observed.finding("C", rejects),
			observed.finding("E", rejects), observed.finding("D", escalates), observed.finding("F", escalates),
		},
		"tdd experts": {
			expert, expert.finding("P2", accepts), expert.finding("P1", rejects), expert.finding("P0", escalates),
		},
		"micro spec-review": {
			{Review: grading.Review{Stated: "PASS"}},
			opinion{Review: grading.Review{Stated: "FAIL"}}.finding("issue", rejects),
		},
		"micro quality-review": {
			quality, quality.finding("IMPORTANT", accepts), quality.finding("CRITICAL", rejects),
			quality.scoring(2.9, rejects, marks...),
		},
		"lifecycle checkpoint": {
			marking("pass", 1, accepts), marking("warn", 0.5, accepts), marking("fail", 0, escalates),
		},
		"lifecycle quality": {
			opinion{}.scoring(80, accepts, dimensions...), opinion{}.scoring(79.9, escalates, dimensions...),
			opinion{}.scoring(59.9, rejects, dimensions...),
		},
		"lifecycle review": {
			code, code.finding("low", accepts), code.finding("medium", rejects), code.finding("critical", rejects),
		},
	}
}()
