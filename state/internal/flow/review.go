package flow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
)

// Review is what one reviewer handed in.
type Review struct {
	Expert       string            `json:"expert,omitempty"`
	Summary      string            `json:"summary,omitempty"`
	Observations map[string]string `json:"observations,omitempty"`
	Findings     []Finding         `json:"findings,omitempty"`
	// Fixed holds what the reviewer mended, and Edited the files that git saw change.
	Fixed  []Finding `json:"fixed,omitempty"`
	Edited []string  `json:"edited,omitempty"`
	Scores []Score   `json:"scores,omitempty"`
	// Notes holds the rubric's further lists, such as strengths or risks.
	Notes Answers `json:"notes,omitempty"`
	// Stated and StatedScore are what the reviewer expects. They never decide anything.
	Stated      string   `json:"stated,omitempty"`
	StatedScore *float64 `json:"stated_score,omitempty"`

	Actor   string `json:"-"`
	objects bool
}

// Finding is one thing that a reviewer saw.
type Finding struct {
	Grade  string `json:"grade"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Issue  string `json:"issue"`
	Advice string `json:"advice,omitempty"`
	// Tag is the rubric's label, such as a dimension or the task at fault.
	Tag string `json:"tag,omitempty"`
}

// Place returns the finding's file and line, as far as it has them.
func (f Finding) Place() string {
	if f.File == "" || f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// Round is a review that reached a verdict.
type Round struct {
	// Number counts the task's rounds from 1, over all its stages and lives.
	Number int
	Stage  *Stage
	// Rubric is the stage's, as it applied to the task.
	Rubric  *Rubric
	Time    time.Time
	Tree    Hash
	Verdict Verdict
	// Reviews holds one review, or for a panel the newest of each expert.
	Reviews []Review
	// What the reviewers were told.
	TestsTouched []string
	Steps        []Step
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

// Open returns what a round that did not pass leaves to mend: findings, and the scores that fell short.
func (r Round) Open() []Finding {
	open := slices.DeleteFunc(r.Findings(), func(f Finding) bool { return r.Rubric.Grade(f.Grade).LeadsTo.Passes() })
	scoring, scores := r.Rubric.Scores, r.Reviews[0].Scores
	if scoring == nil || scoring.verdict(scores).Passes() {
		return open
	}
	open = r.Findings()
	for _, score := range scores {
		if most := scoring.Max(score.Name); score.Mark != "" && score.Value < most {
			open = append(open, Finding{Grade: score.Mark, Issue: strings.TrimSuffix(score.Name+": "+score.Note, ": ")})
		} else if score.Value < most {
			open = append(open, Finding{Grade: "score", Issue: fmt.Sprintf("%s scored %v of %v", score.Name, score.Value, most)})
		}
	}
	return open
}

// Findings returns those of all the round's reviews, in the order of their grades.
func (r Round) Findings() []Finding {
	var all []Finding
	for _, grade := range r.Rubric.Grades {
		for _, review := range r.Reviews {
			all = append(all, slices.DeleteFunc(slices.Clone(review.Findings), func(f Finding) bool { return f.Grade != grade.Name })...)
		}
	}
	return all
}

// ExpertsOwed returns the experts whose reports the task's stage still waits for.
func (t Task) ExpertsOwed() []string {
	var owed []string
	if rubric := t.At().Rubric; rubric != nil {
		for _, expert := range rubric.Experts {
			heard := slices.ContainsFunc(t.Heard, func(r Review) bool { return r.Expert == expert.Name })
			if !heard && (t.recalled == nil || slices.Contains(t.recalled, expert.Name)) {
				owed = append(owed, expert.Name)
			}
		}
	}
	return owed
}

// Seat refuses an actor, or an expert's name, that the task's stage takes no review from.
func (t Task) Seat(expert, actor string) error {
	if err := t.RequireActive(); err != nil || t.At().Rubric == nil {
		return t.Require(HandInReview)
	}
	if err := t.RequireExpert(expert); err != nil || !t.implementedBy(actor) {
		return err
	}
	what := "task " + t.ID
	if t.Track.Judges {
		what = "work that " + what + " judges"
	}
	return fault.New(fault.Refused, "self_review", "%s implemented %s, and cannot review it. Hand its brief to a fresh agent", actor, what).
		WithFix("notch brief %s", t.ID)
}

// RequireExpert refuses a name that is not one of those the stage waits for.
func (t Task) RequireExpert(name string) error {
	owed := t.ExpertsOwed()
	seated := t.At().Rubric != nil && slices.ContainsFunc(t.At().Rubric.Experts, func(e Expert) bool { return e.Name == name })
	switch {
	case name == "" && len(owed) == 0, slices.Contains(owed, name):
		return nil
	case len(owed) == 0:
		return t.refuse(fault.BadInput, "usage", "stage %s of task %s takes no --expert", t.Stage, t.ID)
	case seated:
		return t.refuse(fault.Refused, "not_owed", "%s is not asked for in this round, or has reported. Still to report: %s", name, strings.Join(owed, ", "))
	}
	return t.refuse(fault.BadInput, "usage", "--expert must name one of those still to report: %s", strings.Join(owed, ", "))
}

// Mends reports whether the review accounts for an edit of the reviewer's own.
func (t Task) Mends(review Review) bool {
	return len(review.Fixed) > 0 || slices.ContainsFunc(review.Findings, func(f Finding) bool { return t.At().Rubric.Grade(f.Grade).Fixable })
}

func (t *Task) review(e Event) error {
	if e.Review == nil || e.Code == nil {
		return errIncomplete
	}
	review := *e.Review
	review.Actor = e.Actor
	if err := t.Seat(review.Expert, e.Actor); err != nil {
		return err
	}
	if err := t.Rubric().Valid(review); err != nil {
		return err
	}
	t.sumUp(e)
	switch {
	case !t.At().Sealed():
		t.Evidence, t.LastChecked = &Evidence{Code: *e.Code}, e.Code
	case !t.Covers(e.Code.Tree) && !t.Mends(review):
		return t.StaleEvidence()
	case t.Evidence == nil || t.Evidence.Stage == "":
		t.Evidence = &Evidence{Code: *e.Code}
	case !t.Covers(e.Code.Tree):
		if err := t.renew(e); err != nil {
			return err
		}
	}
	review.objects = !t.Rubric().verdict(review).Passes()
	if t.Heard = append(slices.Clip(t.Heard), review); len(t.ExpertsOwed()) == 0 {
		t.conclude(e)
	}
	return nil
}

// conclude turns the reviews that were heard into a round, and follows its verdict.
func (t *Task) conclude(e Event) {
	stage := t.At()
	round := Round{
		Number: len(t.Rounds) + 1, Stage: stage, Rubric: t.Rubric(), Time: e.Time, Tree: e.Code.Tree, Verdict: Accept,
		Reviews: t.standingReviews(), TestsTouched: t.TestsTouched, Steps: t.Steps,
	}
	for _, review := range round.Reviews {
		round.Verdict = worse(round.Verdict, round.Rubric.verdict(review))
	}
	t.Rounds, t.Heard, t.Findings = append(slices.Clip(t.Rounds), round), nil, round.Open()
	t.recalled = nil
	for _, review := range round.Reviews {
		if review.Expert != "" && review.objects {
			t.recalled = append(t.recalled, review.Expert)
		}
	}
	switch round.Verdict {
	case Accept, Warn:
		t.pass(stage)
	case Conditional, Reject:
		t.fail(stage, nil)
	case Escalate:
		reason := fmt.Sprintf("round %d of its review ended in %s", round.Number, round.Word())
		t.escalate(escalation{reason: reason, revise: stage.Fail.target(), counter: stage.Fail.Counter})
	}
}

// standingReviews returns those just heard and, for experts who were not recalled, their earlier ones.
func (t Task) standingReviews() []Review {
	experts := t.At().Rubric.Experts
	if len(experts) == 0 {
		return t.Heard
	}
	pool := t.Heard
	for _, round := range slices.Backward(t.Rounds) {
		pool = slices.Concat(pool, round.Reviews)
	}
	var standing []Review
	for _, expert := range experts {
		if i := slices.IndexFunc(pool, func(r Review) bool { return r.Expert == expert.Name }); i >= 0 {
			standing = append(standing, pool[i])
		}
	}
	return standing
}
