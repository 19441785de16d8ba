package workflow

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/grading"
)

// Reviewer describes a review of other tasks' work. A workflow spells one in three ways: a track's judges, a track's
// restarts, and its final gate. Package followup works out what follows from the description.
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

// Change is something that happens to a task, and bears on others.
type Change string

// The changes.
const (
	// NewWork, the claim of a task, outdates a finished review.
	NewWork Change = "new work"
	// Reopening outdates a review that has begun, and counts against its restarts.
	Reopening Change = "reopening"
	// AnyLanding outdates a review that is under way.
	AnyLanding Change = "landing"
	// NewCode outdates a finished review of other code than what has now landed, on or on top of what it covers.
	NewCode Change = "new code"
	// FailedVerdict is a reviewer's, and reopens what it reaches. WaivedVerdict takes that back.
	FailedVerdict Change = "failed verdict"
	WaivedVerdict Change = "waived verdict"
)

// FinalReviewer describes a plan's final gate, with its review if it has one.
func FinalReviewer() Reviewer {
	return Reviewer{Covers: WholePlan, Reopens: NamedTasks, OutdatedBy: []Change{NewWork}}
}

// Reviewers describes the track's task, which most often reviews nothing. A track may have both keys.
// verdictAt is the stage at which it gave its verdict, or nil.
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

// OutdatedBy reports whether the workflow has a track of which that is true.
func (w *Workflow) OutdatedBy(change Change) bool {
	return slices.ContainsFunc(w.Tracks, func(t Track) bool { return t.OutdatedBy(change) })
}

// ChangesNoCode reports whether the track's task only looks. It needs no worktree, and has nothing to land.
func (t Track) ChangesNoCode() bool { return t.Judges }

// GateReview is the review of a whole plan, after its gate's steps. The Tag of each finding names the task at fault.
type GateReview struct {
	Role    string          `toml:"role"`
	Counter Counter         `toml:"counter"`
	Rubric  *grading.Rubric `toml:"rubric"`
}
