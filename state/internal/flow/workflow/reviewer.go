package workflow

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/grading"
)

// Reviewer describes a review of other tasks' work. A workflow declares one in three ways: with a track's judges key,
// with its restarts key, or with a final gate. Package followup derives the consequences from this description.
type Reviewer struct {
	Covers Scope
	// Reopens is empty where a failing verdict reopens no other task.
	Reopens    Reach
	OutdatedBy []Change
}

// Scope says whose work a reviewer covers.
type Scope string

// The scopes.
const (
	ItsContext Scope = "context" // the tasks that it names, or else its dependencies
	ItsPhase   Scope = "phase"
	WholePlan  Scope = "plan"
)

// Reach says which tasks a verdict sends back.
type Reach string

// The reaches of a verdict. A stage's route can name the first two.
const (
	Context        Reach = "context"         // the tasks that it covers
	ContextOnwards Reach = "context-onwards" // and those that were built on them
	NamedTasks     Reach = "named"           // those that its findings name
)

// Change is something that happens to one task and can affect others.
type Change string

// The changes.
const (
	// NewWork, the claim of a task, outdates a finished review.
	NewWork Change = "new work"
	// Reopening outdates a review that has begun, and counts against its restarts.
	Reopening Change = "reopening"
	// AnyLanding outdates a review that is under way.
	AnyLanding Change = "landing"
	// NewCode outdates a finished review when different code lands in a task that it covers, or that builds on one.
	NewCode Change = "new code"
	// FailedVerdict reopens the tasks in the reviewer's Reach. WaivedVerdict undoes that.
	FailedVerdict Change = "failed verdict"
	WaivedVerdict Change = "waived verdict"
)

// FinalReviewer describes a plan's final gate, with its review if it has one.
func FinalReviewer() Reviewer {
	return Reviewer{Covers: WholePlan, Reopens: NamedTasks, OutdatedBy: []Change{NewWork}}
}

// Reviewers returns the reviews that a task on this track performs: usually none, and two if the track has both judges
// and restarts. verdictAt is the stage at which it gave its verdict, or nil.
func (t Track) Reviewers(verdictAt *Stage) []Reviewer {
	var all []Reviewer
	if t.Judges {
		r := Reviewer{Covers: ItsContext, OutdatedBy: []Change{AnyLanding}}
		if t.FollowsCode {
			r.OutdatedBy = append(r.OutdatedBy, NewCode)
		}
		if verdictAt != nil {
			r.Reopens = verdictAt.Fail.Reopens
		}
		all = append(all, r)
	}
	if t.Restarts != "" {
		all = append(all, Reviewer{Covers: ItsPhase, OutdatedBy: []Change{NewWork, Reopening}})
	}
	return all
}

// Covers reports whether the track's task reviews the work of that scope.
func (t Track) Covers(scope Scope) bool {
	return slices.ContainsFunc(t.Reviewers(nil), func(r Reviewer) bool { return r.Covers == scope })
}

// OutdatedBy reports whether the track's task is a review that such a change can outdate.
func (t Track) OutdatedBy(change Change) bool {
	return slices.ContainsFunc(t.Reviewers(nil), func(r Reviewer) bool { return slices.Contains(r.OutdatedBy, change) })
}

// OutdatedBy reports whether such a change can outdate the review of any of the workflow's tracks.
func (w *Workflow) OutdatedBy(change Change) bool {
	return slices.ContainsFunc(w.Tracks, func(t Track) bool { return t.OutdatedBy(change) })
}

// ChangesNoCode reports whether the track's task only reviews. It needs no worktree, and has no code to land.
func (t Track) ChangesNoCode() bool { return t.Judges }

// GateReview is the review of a whole plan, after its gate's steps. The Tag of each finding names the task at fault.
type GateReview struct {
	Role    string          `toml:"role"`
	Counter Counter         `toml:"counter"`
	Rubric  *grading.Rubric `toml:"rubric"`
}
