// Package workflow owns workflow definitions: the stages of a task and the routes between them, the built-in
// definitions, and reading and checking one. Package flow runs them.
package workflow

import (
	"cmp"
	"slices"

	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow/evidence"
)

type (
	// StageName names a stage of a workflow.
	StageName string
	// Counter names a count of failures that a workflow bounds.
	Counter string
	// Digest identifies a workflow definition by its text.
	Digest string
)

// LandingStyle says how a task's commit joins home's branch.
type LandingStyle string

// The styles of landing.
const (
	Squash LandingStyle = "squash" // on the branch itself
	Merge  LandingStyle = "merge"  // under a merge commit
)

// Workflow is a list of stages and the routes between them. A task enters at the first, unless a track takes it.
type Workflow struct {
	Format    int    `toml:"format"`
	Name      string `toml:"name"`
	Summary   string `toml:"summary"`
	Worktrees bool   `toml:"worktrees"`
	// Marks makes `start` commit a [-] in home's plan for the task in flight.
	Marks bool `toml:"marks"`
	// Land is "" for Squash.
	Land LandingStyle `toml:"land"`
	// Order is how a plan that declares no dependencies runs: "document" or "phase".
	Order string `toml:"order"`
	// Waves keeps one wave in flight at a time.
	Waves bool `toml:"waves"`
	// Pauses starts no task while another needs a person.
	Pauses bool `toml:"pauses"`
	// Planner has a plan without tasks written by an agent. Tiers gives each task a model tier by its complexity.
	Planner bool `toml:"planner"`
	Tiers   bool `toml:"tiers"`
	// MarkDependants gives the dependants of a failed task a BLOCKED comment.
	MarkDependants bool `toml:"mark_dependants"`
	// Documents must lie beside the plan before a task starts. With Approval, a person approves them and the plan.
	Documents []string `toml:"documents"`
	Approval  bool     `toml:"approval"`
	// DefaultFor holds patterns of the plans that run this workflow when none is named and the documents exist.
	DefaultFor []string `toml:"default_for"`
	// DefaultRoles does the same for a plan whose tasks all have one of these roles.
	DefaultRoles []string `toml:"default_roles"`
	// SuggestedFor holds patterns of the plans for which a first `init` names it, if they have steps with Run lines.
	SuggestedFor []string `toml:"suggested_for"`
	// Lint and Refuse hold the codes of further diagnostics: warnings, and errors.
	Lint   []string `toml:"lint"`
	Refuse []string `toml:"refuse"`
	// Reopen is the stage at which a reopened task enters.
	Reopen StageName `toml:"reopen"`
	// Gate holds the steps of the plan's final gate, and GateReview the review that follows them.
	Gate       []evidence.CheckName `toml:"gate"`
	GateReview *GateReview          `toml:"gate_review"`
	// Endpoints is the document whose GET endpoints the gate's smoke test requests.
	Endpoints string `toml:"endpoints"`
	// Limits gives each counter its retries: N retries are N+1 attempts.
	Limits map[Counter]int `toml:"limits"`
	Tracks []Track         `toml:"track"`
	Stages []Stage         `toml:"stage"`
	// Artifacts says what is asked of the files that tasks produce.
	Artifacts []deliverable.Spec `toml:"artifact"`

	Source []byte `toml:"-"`
	Digest Digest `toml:"-"`
}

// Uses reports whether a stage waits for the command.
func (w *Workflow) Uses(command Command) bool {
	return slices.ContainsFunc(w.Stages, func(s Stage) bool { return s.Command == command })
}

// Roles returns the roles that agents play, in the order of the stages.
func (w *Workflow) Roles() []string {
	var roles []string
	for i := range w.Stages {
		if stage := &w.Stages[i]; !stage.Clerical() && !slices.Contains(roles, stage.AgentRole()) {
			roles = append(roles, stage.AgentRole())
		}
	}
	if w.GateReview != nil {
		roles = append(roles, cmp.Or(w.GateReview.Role, "reviewer"))
	}
	return roles
}

// Reviews reports whether a stage takes a verdict.
func (w *Workflow) Reviews() bool {
	return slices.ContainsFunc(w.Stages, func(s Stage) bool { return s.Rubric != nil })
}

// TakesScale reports whether a plan can replace the items that a review scores.
func (w *Workflow) TakesScale() bool {
	return slices.ContainsFunc(w.Stages, func(s Stage) bool {
		return s.Rubric != nil && s.Rubric.Scores != nil && s.Rubric.Scores.Replaceable
	})
}

// TakesResults reports whether agents end their work with a result object, and so may report that they failed.
func (w *Workflow) TakesResults() bool {
	return slices.ContainsFunc(w.Stages, func(s Stage) bool { return s.Result })
}

// Stage returns the stage of that name, or nil.
func (w *Workflow) Stage(name StageName) *Stage {
	i := slices.IndexFunc(w.Stages, func(s Stage) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return &w.Stages[i]
}

// StageWithTable returns the stage whose checks are the steps. Later runs of checks bring its rows up to date.
func (w *Workflow) StageWithTable() *Stage {
	return &w.Stages[slices.IndexFunc(w.Stages, func(s Stage) bool { return s.Steps })]
}
