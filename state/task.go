package state

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/tier"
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

// Proof says what stands behind a tick.
type Proof string

// What a tick can be worth.
const (
	ProofProven   Proof = "proven"   // its journal replays to done, and its log exists
	ProofWaived   Proof = "waived"   // the same, but a person excused a gate
	ProofUnproven Proof = "unproven" // it was ticked without notch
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
	// Elsewhere is true of a task that another clone holds, as of the last fetch.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// IsParent is true of a task that is never started, and follows its subtasks.
	IsParent bool `json:"is_parent,omitempty"`
	// Reason says why the task is blocked or needs a person.
	Reason  string   `json:"reason,omitempty"`
	Proof   Proof    `json:"proof,omitempty"`
	Waivers []Waiver `json:"waivers,omitempty"`
	Log     string   `json:"log,omitempty"`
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
}

// Domain is the kind of code that a task's files hold: devops, backend, frontend or general.
type Domain string

// Waiver is a person's excuse of one gate.
type Waiver struct {
	Gate   Gate   `json:"gate"`
	Reason string `json:"reason"`
	Actor  string `json:"actor"`
}

// describe joins a task's line with its journal, where that has been read.
func (l *ledger) describe(task *plan.Task) Task {
	t := Task{
		ID: TaskID(task.ID), Title: task.Title, Line: task.Line, Status: StatusPending, Phase: task.Phase,
		DependsOn: make([]TaskID, len(task.DependsOn)), Files: append([]string{}, task.Files...),
		Optional: task.Optional, IsParent: task.IsParent(),
	}
	for i, id := range task.DependsOn {
		t.DependsOn[i] = TaskID(id)
	}
	if task.Parent != nil {
		t.Parent = TaskID(task.Parent.ID)
	}
	state := l.replayed[task.ID]
	switch {
	case slices.Contains(l.abroad, task.ID):
		l.describeAbroad(&t, state)
	case state.InFlight():
		l.describeInFlight(&t, task, state)
	case task.Mark == plan.Done:
		l.describeDone(&t, task, state)
	case task.Mark == plan.InProgress:
		t.Status, t.SentBackBy, t.Findings = StatusInProgress, state.SentBackBy, findingsOf(state.Findings)
	case state.HandedBack != nil:
		t.Findings = findingsOf(state.Findings)
	}
	if l.workflow.Tiers && !t.IsParent {
		l.describeTier(&t, task, state)
	}
	for _, check := range state.Dropped() {
		t.Dropped = append(t.Dropped, check.Command)
	}
	if len(state.Counters) > 0 {
		t.Counters = map[string]int{}
	}
	for counter, failures := range state.Counters {
		t.Counters[string(counter)] = failures
	}
	if task.Blocked {
		t.Status, t.Reason = StatusBlocked, task.BlockedReason
	}
	return t
}

func (l *ledger) describeTier(t *Task, task *plan.Task, state flow.Task) {
	assessment := assess(task)
	if t.Tier, t.Score, t.Domain = Tier(assessment.Tier), &assessment.Score, Domain(assessment.Domain); state.Raised {
		t.Tier = Tier(assessment.Tier.Raised())
	}
	if t.Model = l.settings.Models.Name(tier.Tier(t.Tier)); state.InFlight() && state.At().Rubric != nil {
		t.Model = l.settings.Models.Name(tier.Top)
	}
}

func findingsOf(findings []flow.Finding) []Finding {
	var list []Finding
	for _, finding := range findings {
		list = append(list, Finding(finding))
	}
	return list
}

func (l *ledger) describeInFlight(t *Task, task *plan.Task, state flow.Task) {
	t.Status, t.Stage, t.Holder, t.Reason = Status(state.Status), Stage(state.Stage), state.Holder, state.Reason
	t.Branch, t.Waivers, t.Role, t.Experts = state.Claim.Branch, waivers(state), forTask(state.At().Role, task), state.ExpertsOwed()
	part, _ := state.Part()
	t.Step, t.SentBackBy, t.Findings = part.ID, state.SentBackBy, findingsOf(state.Findings)
	if t.Branch != "" {
		t.Worktree = l.worktreePath(plan.ID(t.ID))
		t.WorktreeLost = !git.Populated(t.Worktree)
	}
}

func (l *ledger) describeDone(t *Task, task *plan.Task, state flow.Task) {
	t.Status = StatusDone
	if !t.IsParent {
		t.Proof = ProofUnproven
	}
	if !l.proves(state, task) || !l.repo.exists(l.logPath(state)) {
		return
	}
	t.Proof, t.Log, t.Waivers = ProofProven, l.logPath(state), waivers(state)
	if len(t.Waivers) > 0 {
		t.Proof = ProofWaived
	}
}

func waivers(state flow.Task) []Waiver {
	var list []Waiver
	for _, w := range state.Waivers {
		list = append(list, Waiver{Gate: Gate(w.Gate), Reason: w.Reason, Actor: w.Actor})
	}
	return list
}

func (l *ledger) describeAll(tasks []*plan.Task) []Task {
	described := make([]Task, len(tasks))
	for i, task := range tasks {
		described[i] = l.describe(task)
	}
	return described
}

func ids(tasks []*plan.Task) []TaskID {
	list := make([]TaskID, len(tasks))
	for i, task := range tasks {
		list[i] = TaskID(task.ID)
	}
	return list
}

// named returns the task that was typed, or with none typed the one whose worktree this is, or the only one in flight.
func (l *ledger) named(typed TaskID) (*plan.Task, error) {
	if strings.TrimSpace(string(typed)) == "" {
		switch bound := l.repo.bound; {
		case bound != nil && bound.Plan == l.File:
			typed = TaskID(bound.Task)
		case len(l.flying) == 1:
			typed = TaskID(l.flying[0])
		default:
			return nil, fault.New(fault.BadInput, "no_task", "name a task: this is no task's worktree, and %d are in flight", len(l.flying)).
				WithFix("notch next")
		}
	}
	if task := l.plan.Find(string(typed)); task != nil {
		return task, nil
	}
	nearest := l.plan.Nearest(string(typed))
	if nearest == nil {
		return nil, detailed(fault.New(fault.BadInput, "unknown_task", "there is no task %q: %s has no tasks", typed, l.File).WithFix("notch lint"),
			ErrorDetails{Diagnostics: l.diagnostics(l.plan.Errors())})
	}
	return nil, fault.New(fault.BadInput, "unknown_task", "there is no task %q in %s. Did you mean %s (line %d)?", typed, l.File, nearest.ID, nearest.Line).
		WithFix("notch show %s", nearest.ID)
}
