package reply

import (
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/plan"
)

type (
	// TaskID is a task's ID as the plan has it, such as "1.2" or "T017". In a
	// request, the empty ID means the task of this worktree, or the only one in flight.
	TaskID string
	// Stage names a stage of a workflow. In a request, the empty name matches any.
	Stage string
	// Gate names what a waiver excuses: a stage, a check or "config".
	Gate string
)

// Status is how far a task has come.
type Status string

// The statuses of a task.
const (
	StatusPending    = Status(flow.Pending)
	StatusInProgress = Status(flow.InProgress)
	StatusBlocked    = Status(flow.IsBlocked)
	StatusNeedsHuman = Status(flow.NeedsHuman)
	StatusDone       = Status(flow.Done)
)

// Task is one task of a plan.
type Task struct {
	ID     TaskID `json:"id"`
	Title  string `json:"title"`
	Line   int    `json:"line"`
	Status Status `json:"status"`
	Stage  Stage  `json:"stage"`
	Holder string `json:"holder"`
	// Worktree is absolute. It is empty unless the task is in flight in a worktree.
	Worktree  string   `json:"worktree"`
	Phase     string   `json:"phase"`
	Parent    TaskID   `json:"parent"`
	DependsOn []TaskID `json:"depends_on"`
	Files     []string `json:"files"`

	Branch       string `json:"branch,omitempty"`
	WorktreeLost bool   `json:"worktree_lost,omitempty"`
	Optional     bool   `json:"optional,omitempty"`
	// Manual is true of a task that the plan gives to a person.
	Manual bool `json:"manual,omitempty"`
	// Elsewhere is true of a task that another clone holds, as of the last fetch.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// IsParent is true of a task that is never started, and follows its subtasks.
	IsParent bool `json:"is_parent,omitempty"`
	// Reason says why the task is blocked or needs a person.
	Reason  string   `json:"reason,omitempty"`
	Proof   Proof    `json:"proof,omitempty"`
	Waivers []Waiver `json:"waivers,omitempty"`
	Log     string   `json:"log,omitempty"`
	SignOff *SignOff `json:"sign_off,omitempty"`
	// LandedAs is the ID that names the journal and the log of a task that has since been renumbered.
	LandedAs TaskID `json:"landed_as,omitempty"`
	NamedTests
	// Dropped holds the commands that failed, and were then changed or removed instead of passed.
	Dropped []string `json:"dropped_checks,omitempty"`
	// Role acts at the task's stage. Counters holds its failures so far, and Findings what its last review left open.
	Role     string         `json:"role,omitempty"`
	Counters map[string]int `json:"counters,omitempty"`
	Findings []Finding      `json:"findings,omitempty"`
	// Experts holds those whose reports its stage still waits for.
	Experts []string `json:"experts,omitempty"`
	// Step is the one inside the task that it is on. SentBackBy names what opened it again.
	Step       string `json:"step,omitempty"`
	SentBackBy string `json:"sent_back_by,omitempty"`
	// Tier is its implementer's, from Score, and raised after a failed review. Model is that of its stage's role.
	Tier   Tier   `json:"tier,omitempty"`
	Score  *int   `json:"score,omitempty"`
	Domain Domain `json:"domain,omitempty"`
	Model  string `json:"model,omitempty"`
	// Usage is what the agents of `notch run` have used for it.
	Usage usage.Usage `json:"usage,omitzero"`
}

// Domain is the kind of code that a task's files hold: devops, backend, frontend or general.
type Domain string

// Tier is a class of model: "haiku", "sonnet" or "opus".
type Tier string

// Waiver is a person's excuse of one gate.
type Waiver struct {
	Gate   Gate   `json:"gate"`
	Reason string `json:"reason"`
	Actor  string `json:"actor"`
}

// SignOff is a person's word that a task is done.
type SignOff struct {
	Reason string `json:"reason"`
	Actor  string `json:"actor"`
}

// Finding is one thing that a reviewer saw.
type Finding struct {
	// Grade is its category or priority.
	Grade  string `json:"grade"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Issue  string `json:"issue"`
	Advice string `json:"advice,omitempty"`
	// Tag is its dimension, or in a final review the task at fault.
	Tag string `json:"tag,omitempty"`
}

// Verdict is the outcome of a review or of the final gate, in the workflow's own word.
type Verdict string

// IDs returns the ID of each task.
func IDs(tasks []*plan.Task) []TaskID {
	list := make([]TaskID, len(tasks))
	for i, task := range tasks {
		list[i] = TaskID(task.ID)
	}
	return list
}

// WaiversOf returns a task's waivers as a reply shows them.
func WaiversOf(state flow.Task) []Waiver {
	var list []Waiver
	for _, w := range state.Waivers {
		list = append(list, Waiver{Gate: Gate(w.Gate), Reason: w.Reason, Actor: w.Actor})
	}
	return list
}

// FindingsOf returns a review's findings as a reply shows them.
func FindingsOf(findings []grading.Finding) []Finding {
	var list []Finding
	for _, finding := range findings {
		list = append(list, Finding(finding))
	}
	return list
}
