package flow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Round is a review that reached a verdict.
type Round struct {
	// Number counts the task's rounds from 1, across all its stages and reopenings.
	Number int
	Stage  *workflow.Stage
	// Rubric is the stage's, as it applied to the task.
	Rubric  *grading.Rubric
	Time    time.Time
	Tree    Hash
	Verdict grading.Verdict
	// Reviews holds one review, or for a panel the newest of each expert.
	Reviews []grading.Review
	// TestsTouched and Steps are what the reviewers were shown of the task's checks.
	TestsTouched []string
	Steps        []evidence.Step
}

// Word returns the verdict as the workflow calls it.
func (r Round) Word() string { return r.Rubric.Verdicts[r.Verdict] }

// Score returns the round's total in percent, if its rubric has scores.
func (r Round) Score() (float64, bool) {
	if r.Rubric.Scores == nil {
		return 0, false
	}
	return r.Rubric.Scores.Percent(r.Reviews[0].Scores), true
}

// Open returns what must be fixed after a round: its failing findings or, if the total score fails, all its findings
// and each score below the maximum.
func (r Round) Open() []grading.Finding {
	open := r.Findings()
	scoring := r.Rubric.Scores
	scores := r.Reviews[0].Scores
	if scoring == nil || scoring.VerdictOf(scores).Passes() {
		return sets.Without(open, func(f grading.Finding) bool { return r.Rubric.Grade(f.Grade).LeadsTo.Passes() })
	}
	for _, score := range scores {
		most := scoring.Max(score.Name)
		if score.Value >= most {
			continue
		}
		short := grading.Finding{Grade: score.Mark, Issue: strings.TrimSuffix(score.Name+": "+score.Note, ": ")}
		if score.Mark == "" {
			short = grading.Finding{
				Grade: "score", Issue: fmt.Sprintf("%s scored %v of %v", score.Name, score.Value, most),
			}
		}
		open = append(open, short)
	}
	return open
}

// Findings returns those of all the round's reviews, in the order of their grades.
func (r Round) Findings() []grading.Finding {
	var all []grading.Finding
	for _, grade := range r.Rubric.Grades {
		for _, review := range r.Reviews {
			hasOtherGrade := func(f grading.Finding) bool { return f.Grade != grade.Name }
			all = append(all, sets.Without(review.Findings, hasOtherGrade)...)
		}
	}
	return all
}

// ExpertsOwed returns the experts whose reports the task's stage still waits for.
func (t Task) ExpertsOwed() []string {
	var owed []string
	if rubric := t.At().Rubric; rubric != nil {
		for _, expert := range rubric.Experts {
			heard := slices.ContainsFunc(t.Heard, func(r grading.Review) bool { return r.Expert == expert.Name })
			if !heard && (t.recalled == nil || slices.Contains(t.recalled, expert.Name)) {
				owed = append(owed, expert.Name)
			}
		}
	}
	return owed
}

// RequireExpert refuses a name that is not one of those the stage waits for.
func (t Task) RequireExpert(name string) error {
	owed := t.ExpertsOwed()
	rubric := t.At().Rubric
	switch {
	case name == "" && len(owed) == 0, slices.Contains(owed, name):
		return nil
	case len(owed) == 0:
		return t.refuse(fault.ExitBadInput, errcode.Usage, "stage %s of task %s takes no --expert", t.Stage, t.ID)
	case slices.ContainsFunc(rubric.Experts, func(e grading.Expert) bool { return e.Name == name }):
		return t.refuse(fault.ExitRefused, errcode.NotOwed,
			"%s is not asked for in this round, or has reported. Still to report: %s", name, strings.Join(owed, ", "))
	}
	return t.refuse(fault.ExitBadInput, errcode.Usage,
		"--expert must name one of those still to report: %s", strings.Join(owed, ", "))
}

// Mends reports whether the review lists a fix, or a fixable finding, that would explain an edit by the reviewer.
func (t Task) Mends(review grading.Review) bool {
	fixable := func(f grading.Finding) bool { return t.At().Rubric.Grade(f.Grade).Fixable }
	return len(review.Fixed) > 0 || slices.ContainsFunc(review.Findings, fixable)
}

// Rubric returns the rubric of the task's stage, adjusted for its track and its own scale, or nil.
func (t Task) Rubric() *grading.Rubric {
	if t.At().Rubric == nil {
		return nil
	}
	rubric := *t.At().Rubric
	rubric.Grades = sets.Without(rubric.Grades, func(g grading.Grade) bool {
		return slices.Contains(t.Track.Without, g.Name)
	})
	if own := t.Claim.Scale; own != nil && rubric.Scores != nil && rubric.Scores.Replaceable {
		scoring := *rubric.Scores
		scoring.Scale = *own
		rubric.Scores = &scoring
	}
	return &rubric
}
