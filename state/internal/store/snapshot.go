package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// Snapshot is one plan as it stood at one moment: its text and the journals in flight. Other packages only read its
// fields, which the linter enforces; a Transaction changes the one that it has loaded for itself.
type Snapshot struct {
	Choice
	Repo     *repo.Repo
	Settings config.Settings
	Workflow *workflow.Workflow // what a task started now would run

	OnDisk []byte     // the plan's file
	text   []byte     // OnDisk, less any tick on a task that a journal has in progress
	Plan   *plan.Plan // the reading of text, in which every task in progress has [-]
	// shown holds the tasks that are in progress whether or not text marks them.
	shown map[plan.ID]bool

	Journals  *journal.Reader
	PlanState flow.Plan             // what the plan's own journal says
	Replayed  map[plan.ID]flow.Task // what the journals read so far say; TaskState reads more
	Claims    claims.Book
	Local     *local.Store

	InProgress       []plan.ID // held by this clone, in document order
	Landing          []plan.ID // landed by a `done` that did not finish
	ClaimedElsewhere []plan.ID // held by other clones
	Recorded         []plan.ID // whose journals a transaction has added to

	Notes    *notes
	landings *attribution.Index // nil until a journal is read
	failing  []plan.ID          // the journals that may record a failure; nil until asked for
	waves    map[plan.ID]int    // nil until asked for
}

// notes is shared by all of a command's snapshots, so that notes made before a reload reach its reply.
type notes struct {
	List []string
	// DirRemoved and PlanRemoved say that the command has taken away its working directory, or its plan.
	DirRemoved, PlanRemoved bool
}

// Note adds a sentence to the command's reply, once.
func (s *Snapshot) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes.List, note) {
		s.Notes.List = append(s.Notes.List, note)
	}
}

// TaskState replays a task's journal and caches the result. The status is Done only if this same task has landed, under
// its current ID or an earlier one.
func (s *Snapshot) TaskState(id plan.ID) (flow.Task, error) {
	state, err := s.Peek(id)
	if err == nil {
		s.Replayed[id] = state
	}
	return state, err
}

// Peek is TaskState for a caller that goes through every task. It keeps nothing, since a state takes kilobytes.
func (s *Snapshot) Peek(id plan.ID) (flow.Task, error) {
	if state, known := s.Replayed[id]; known {
		return state, nil
	}
	own, err := s.Journals.Task(id)
	if err != nil {
		return own, err
	}
	return s.attribute(id, own), nil
}

// Find returns the task that a command names, and what its journal says.
func (s *Snapshot) Find(typed reply.TaskID) (*plan.Task, flow.Task, error) {
	task, err := s.Named(typed)
	if err != nil {
		return nil, flow.Task{}, err
	}
	state, err := s.TaskState(task.ID)
	return task, state, err
}

// Named returns the task that was typed. With none typed, it is this worktree's task, or the only one in progress.
func (s *Snapshot) Named(typed reply.TaskID) (*plan.Task, error) {
	id := string(typed)
	if strings.TrimSpace(id) == "" {
		switch {
		case s.Repo.Bound != nil && s.Repo.Bound.Plan == s.File:
			id = string(s.Repo.Bound.Task)
		case len(s.InProgress) == 1:
			id = string(s.InProgress[0])
		default:
			return nil, fault.BadInput(errcode.NoTask, "name a task: this is no task's worktree, and %d are in flight",
				len(s.InProgress)).WithFix("notch next")
		}
	}
	if task := s.Plan.Find(id); task != nil {
		return task, nil
	}
	nearest := s.Plan.Nearest(id)
	if nearest == nil {
		empty := fault.BadInput(errcode.UnknownTask, "there is no task %q: %s has no tasks", id, s.File).
			WithFix("notch lint")
		return nil, reply.Detailed(empty, reply.ErrorDetails{Diagnostics: s.Diagnostics(s.Plan.Errors())})
	}
	return nil, fault.BadInput(errcode.UnknownTask, "there is no task %q in %s. Did you mean %s (line %d)?",
		id, s.File, nearest.ID, nearest.Line).WithFix("notch show %s", nearest.ID)
}

// Diagnostics returns faults of the plan as a reply shows them.
func (s *Snapshot) Diagnostics(found []plan.Diagnostic) []reply.Diagnostic {
	diagnostics := make([]reply.Diagnostic, len(found))
	for i, d := range found {
		diagnostics[i] = reply.Diagnostic{
			File: s.File, Line: d.Line, Severity: reply.Severity(d.Severity),
			Code: errcode.Code(d.Code), Message: d.Message,
		}
	}
	return diagnostics
}

// Slug names the plan in its tasks' branches and worktrees: by its name, unless another plan has that too.
func (s *Snapshot) Slug() string {
	sharesName := func(other plan.Location) bool { return other.Name == s.Name && other != s.Location }
	if slices.ContainsFunc(s.Governed, sharesName) {
		return s.Local.Key
	}
	return s.Name
}
