package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// Snapshot is one plan as it stood at one moment: its text and the journals in flight. Other packages only read its
// fields, which the linter enforces; a Transaction changes the one that it has loaded for itself.
type Snapshot struct {
	Choice
	Repo     *repo.Repo
	Settings config.Settings
	Workflow *flow.Workflow // what a task started now would run

	OnDisk []byte
	// text is OnDisk with [-] restored on every task that a journal holds. Plan is its reading.
	text []byte
	Plan *plan.Plan

	Journals         *journal.Reader
	PlanState        flow.Plan // what the plan's own journal says
	Replayed         map[plan.ID]flow.Task
	InProgress       []plan.ID // in flight, in document order
	Landing          []plan.ID // landed by a `done` that did not finish
	ClaimedElsewhere []plan.ID // held by other clones
	Claims           claims.Book
	Recorded         []plan.ID // whose journals a transaction has added to
	Local            *local.Store
	waves            map[plan.ID]int // nil until asked for

	Notes *notes
}

// notes outlive a reload, so one command's notes reach its reply.
type notes struct {
	List []string
	// DirRemoved and PlanRemoved say that the command has taken away its working directory, or its plan.
	DirRemoved, PlanRemoved bool
}

func (s *Snapshot) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes.List, note) {
		s.Notes.List = append(s.Notes.List, note)
	}
}

// Unread has read nothing yet.
func Unread(r *repo.Repo, c Choice) *Snapshot {
	s := &Snapshot{
		Choice: c, Repo: r, Settings: r.Config.For(c.Name), Notes: &notes{},
		Journals: journal.NewReader(c.Location, r.Read), Replayed: map[plan.ID]flow.Task{},
	}
	s.Journals.Parse = r.Memo.Workflow
	s.Local = local.NewStore(r, c.Location, s.hasNoCommitRule)
	return s
}

func (s *Snapshot) hasNoCommitRule(id plan.ID) bool {
	state := s.Replayed[id]
	return state.InFlight() && !state.Workflow.Uses(flow.Commit) && !state.Workflow.Approval
}

func Load(r *repo.Repo, c Choice) (*Snapshot, error) {
	s, err := Unread(r, c).Reload()
	if err == nil {
		s.Workflow, err = s.chooseWorkflow()
	}
	return s, err
}

// Reload returns the plan as it stands now.
func (s *Snapshot) Reload() (*Snapshot, error) {
	fresh := Unread(s.Repo, s.Choice)
	fresh.Settings, fresh.Workflow, fresh.Notes = s.Settings, s.Workflow, s.Notes
	fresh.Local.Reread()
	fresh.Claims = fresh.readClaims()
	if err := fresh.readPlan(); err != nil {
		return nil, err
	}
	var err error
	if fresh.PlanState, err = fresh.Journals.Plan(); err != nil {
		return nil, err
	}
	return fresh, fresh.readJournalsInFlight()
}

func (s *Snapshot) readPlan() error {
	// The name goes into prompts, logs and commit messages, where a line of its own could pass for notch's.
	if strings.ContainsFunc(s.File, unicode.IsControl) {
		return fault.BadInput(errcode.BadName, "%q cannot be a plan: its path has a control character", s.File).WithFix("rename that folder or file")
	}
	if err := s.Repo.ConfineAll(repo.StateFiles(s.Location)...); err != nil {
		return err
	}
	info, err := os.Stat(s.Repo.Path(s.File))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.BadInput(errcode.UnknownPlan, "%s is not in %s. Is another branch checked out there?", s.File, s.Repo.Home.Root).
			WithFix("git -C %s status", shell.Quote(s.Repo.Home.Root))
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > plan.MaxBytes:
		return fault.BadInput(errcode.BadPlan, "%s:1: a plan is a text file of at most 32 MiB", s.File).WithFix("split it into smaller plans")
	}
	if s.OnDisk, err = s.Repo.Read(s.File); err != nil {
		return err
	}
	return s.setText(s.OnDisk)
}

func (s *Snapshot) setText(text []byte) error {
	p, err := s.Repo.Memo.Plan(text)
	var unreadable *plan.ReadError
	if errors.As(err, &unreadable) {
		return fault.BadInput(errcode.BadPlan, "%s:%d: %s", s.File, max(unreadable.Line, 1), unreadable.Problem).WithFix("%s", unreadable.Fix)
	}
	s.text, s.Plan = text, p
	return err
}

// readJournalsInFlight replays the tasks that are marked [-] or have a site on
// this machine. The journal outranks a box that was changed by hand.
func (s *Snapshot) readJournalsInFlight() error {
	var mismarked []plan.ID
	for _, task := range s.Plan.Tasks {
		place, known := s.Local.Tasks[task.ID]
		if task.Mark != plan.InProgress && !known || s.Plan.Task(task.ID) != task {
			continue
		}
		state, err := s.TaskState(task.ID)
		switch {
		case err != nil:
			return err
		case state.Proves(task.Title) && (task.Mark == plan.InProgress || place.Home == s.Repo.Home.Root):
			s.Landing = append(s.Landing, task.ID)
		case state.InFlight() && !s.HoldsClaim(task.ID):
			s.ClaimedElsewhere = append(s.ClaimedElsewhere, task.ID)
		case state.InFlight():
			s.InProgress = append(s.InProgress, task.ID)
			if task.Mark != plan.InProgress && !task.Blocked {
				mismarked = append(mismarked, task.ID)
			}
		}
	}
	s.addSeenClaims()
	for _, id := range mismarked {
		s.Note("The box of task %s was changed by hand. Its journal says that it is in flight, so it counts as [-].", id)
		if err := s.setText(s.Plan.SetMark(id, plan.InProgress)); err != nil {
			return err
		}
	}
	return nil
}

// TaskState replays a task's journal, once.
func (s *Snapshot) TaskState(id plan.ID) (flow.Task, error) {
	if state, known := s.Replayed[id]; known {
		return state, nil
	}
	state, err := s.Journals.Task(id)
	if err == nil {
		s.Replayed[id] = state
	}
	return state, err
}

// Remember keeps what a task's journal says, for a caller that has replayed it itself.
func (s *Snapshot) Remember(id plan.ID, state flow.Task) { s.Replayed[id] = state }

// Wave returns the task's wave, which never changes while the plan runs. An optional task has none.
func (s *Snapshot) Wave(id plan.ID) int {
	if s.waves == nil {
		s.waves = schedule.WaveNumbers(s.Plan, schedule.DefaultOrder(s.Workflow.Order))
	}
	return s.waves[id]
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

// Proves reports whether the journal is that of this task, landed. Under a tick,
// the title may have been touched up since, as long as no other task now has the old one.
func Proves(p *plan.Plan, state flow.Task, task *plan.Task) bool {
	if state.Status != flow.Done || task.Mark != plan.Done || state.Proves(task.Title) {
		return state.Proves(task.Title)
	}
	old := state.Landed.Landing.Title
	const aFewWords = 20
	alike := strings.Contains(task.Title, old) && len(task.Title) <= len(old)+aFewWords || 3*levenshtein.ComputeDistance(old, task.Title) <= len(old)
	return alike && !slices.ContainsFunc(p.Tasks, func(other *plan.Task) bool { return other.Title == old })
}

func (s *Snapshot) Schedule() *schedule.Schedule {
	return schedule.New(s.Plan, schedule.DefaultOrder(s.Workflow.Order), s.UnderWay())
}

// WorkLeft reports whether a required task is not done.
func (s *Snapshot) WorkLeft() bool {
	return len(s.Plan.Tasks) > 0 && !s.Plan.Complete() || len(s.InProgress)+len(s.Landing) > 0
}

// IsOpen reports whether the plan has work left, or owes its gate.
func (s *Snapshot) IsOpen() bool {
	return s.Unplanned() || s.WorkLeft() || s.GateOwed()
}

// PredatesNotch reports whether the plan was finished before notch, and owes a gate that nobody has asked for.
func (s *Snapshot) PredatesNotch() bool {
	if s.WorkLeft() || s.Unplanned() || s.PlanState.Workflow != "" || s.PlanState.Gated != nil {
		return false
	}
	definitions, _ := fs.Glob(os.DirFS(s.Repo.Path(s.JournalDir())), path.Base(journal.DefinitionPath(s.Location, "*")))
	return len(definitions) == 0
}

func (s *Snapshot) Complete() bool { return len(s.Plan.Tasks) > 0 && !s.IsOpen() }

func (s *Snapshot) UsesWorktrees() bool {
	if s.Settings.Worktrees != nil {
		return *s.Settings.Worktrees
	}
	return s.Workflow.Worktrees
}

// Named returns the task that was typed, or with none typed the one whose worktree this is, or the only one in flight.
func (s *Snapshot) Named(typed reply.TaskID) (*plan.Task, error) {
	if strings.TrimSpace(string(typed)) == "" {
		switch bound := s.Repo.Bound; {
		case bound != nil && bound.Plan == s.File:
			typed = reply.TaskID(bound.Task)
		case len(s.InProgress) == 1:
			typed = reply.TaskID(s.InProgress[0])
		default:
			return nil, fault.BadInput(errcode.NoTask, "name a task: this is no task's worktree, and %d are in flight", len(s.InProgress)).
				WithFix("notch next")
		}
	}
	if task := s.Plan.Find(string(typed)); task != nil {
		return task, nil
	}
	nearest := s.Plan.Nearest(string(typed))
	if nearest == nil {
		return nil, reply.Detailed(fault.BadInput(errcode.UnknownTask, "there is no task %q: %s has no tasks", typed, s.File).WithFix("notch lint"),
			reply.ErrorDetails{Diagnostics: s.Diagnostics(s.Plan.Errors())})
	}
	return nil, fault.BadInput(errcode.UnknownTask, "there is no task %q in %s. Did you mean %s (line %d)?", typed, s.File, nearest.ID, nearest.Line).
		WithFix("notch show %s", nearest.ID)
}

// Unplanned reports whether a planner has yet to write the tasks.
func (s *Snapshot) Unplanned() bool {
	return s.Workflow.Planner && s.Plan.Unplanned()
}

// GateOwed reports whether the final gate has yet to pass. A plan with no tasks owes none.
func (s *Snapshot) GateOwed() bool {
	return len(s.Workflow.Gate) > 0 && len(s.Plan.Tasks) > 0 && !s.PlanState.Passed()
}

// InHome returns the tasks in flight that change home's files. A judge only looks at them.
func (s *Snapshot) InHome() []plan.ID {
	return slices.DeleteFunc(slices.Clone(s.InProgress), func(id plan.ID) bool { return s.Replayed[id].Claim.Branch != "" || s.Replayed[id].Track.Judges })
}

func (s *Snapshot) Diagnostics(found []plan.Diagnostic) []reply.Diagnostic {
	diagnostics := make([]reply.Diagnostic, len(found))
	for i, d := range found {
		diagnostics[i] = reply.Diagnostic{File: s.File, Line: d.Line, Severity: reply.Severity(d.Severity), Code: errcode.Code(d.Code), Message: d.Message}
	}
	return diagnostics
}

// Slug names the plan in its tasks' branches and worktrees: by its name, unless another plan has that too.
func (s *Snapshot) Slug() string {
	if slices.ContainsFunc(s.Governed, func(other plan.Location) bool { return other.Name == s.Name && other != s.Location }) {
		return s.Local.Key
	}
	return s.Name
}
