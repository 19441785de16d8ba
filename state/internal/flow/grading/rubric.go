package grading

import (
	"cmp"
	"slices"
)

// Verdict is what a review leads to.
type Verdict string

// The verdicts, from best to worst. When several apply, the worst wins.
const (
	Accept      Verdict = "pass"
	Warn        Verdict = "warn"        // passes, with its risks on record
	Conditional Verdict = "conditional" // fails, unless a person then waives the stage
	Reject      Verdict = "fail"
	Escalate    Verdict = "escalate"
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{Accept, Warn, Conditional, Reject, Escalate}, v)
}

// Known reports whether the text is one of the verdicts.
func (v Verdict) Known() bool { return v.rank() >= 0 }

// Passes reports whether the verdict lets a task go on.
func (v Verdict) Passes() bool { return v == Accept || v == Warn }

func worse(a, b Verdict) Verdict {
	if b.rank() > a.rank() {
		return b
	}
	return a
}

// Rubric is the shape of a review, and how a verdict follows from its findings and scores.
type Rubric struct {
	// List is the JSON key of the findings. Within a finding, Key is the key of its grade, Text of the problem, Advice
	// of the suggested fix, and Tag of a label. Key is optional if there is only one grade.
	List   string `toml:"list"`
	Key    string `toml:"key"`
	Text   string `toml:"text"`
	Advice string `toml:"advice"`
	Tag    string `toml:"tag"`
	// Stated is the JSON key of the verdict that a reviewer may state. MustState makes it required.
	Stated    string `toml:"stated"`
	MustState bool   `toml:"must_state"`
	// Verdicts gives each verdict the word by which reviewers know it.
	Verdicts map[Verdict]string `toml:"verdicts"`
	Grades   []Grade            `toml:"grades"`
	Scores   *Scoring           `toml:"scores"`
	// Notes are further lists of text, such as strengths or risks.
	Notes []Note `toml:"notes"`
	// Experts makes the review a panel. Each expert submits a summary and findings, and the verdict follows the last.
	Experts []Expert `toml:"experts"`
}

// Grade is a kind of finding.
type Grade struct {
	Name    string  `toml:"name"`
	Title   string  `toml:"title"`
	LeadsTo Verdict `toml:"leads_to"`
	// Observation is the key under which every review must say what it looked at.
	Observation string `toml:"observation"`
	// Fixable lets the reviewer mend such a finding.
	Fixable bool   `toml:"fixable"`
	Ask     string `toml:"ask"`
}

// Note is a list of texts in a review.
type Note struct {
	Name     string `toml:"name"`
	Required bool   `toml:"required"`
}

// Expert is one member of a panel.
type Expert struct {
	Name  string `toml:"name"`
	Focus string `toml:"focus"`
}

// ListKey returns the JSON key of a review's findings.
func (r *Rubric) ListKey() string { return cmp.Or(r.List, "findings") }

// TextKey returns the JSON key of what a finding says is wrong.
func (r *Rubric) TextKey() string { return cmp.Or(r.Text, "issue") }

// Grade returns the grade of that name.
func (r *Rubric) Grade(name string) Grade {
	if i := slices.IndexFunc(r.Grades, func(g Grade) bool { return g.Name == name }); i >= 0 {
		return r.Grades[i]
	}
	return Grade{}
}

// VerdictOf derives what the reviews lead to, taken together.
func (r *Rubric) VerdictOf(reviews ...Review) Verdict {
	verdict := Accept
	for _, review := range reviews {
		for _, finding := range review.Findings {
			verdict = worse(verdict, r.Grade(finding.Grade).LeadsTo)
		}
		if r.Scores != nil {
			verdict = worse(verdict, r.Scores.VerdictOf(review.Scores))
		}
	}
	return verdict
}
