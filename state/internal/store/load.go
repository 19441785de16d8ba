package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Load reads a plan and the journals of its tasks in progress, and chooses its workflow.
func Load(r *repo.Repo, c Choice) (*Snapshot, error) { return Unread(r, c).Reload() }

// Unread returns a snapshot that has read nothing yet.
func Unread(r *repo.Repo, c Choice) *Snapshot {
	s := &Snapshot{
		Choice: c, Repo: r, Settings: r.Config.For(c.Name), Notes: &notes{},
		Replayed: map[plan.ID]flow.Task{}, shown: map[plan.ID]bool{},
	}
	s.Journals = s.readerOf(s.ReadJournal)
	s.Local = local.NewStore(r, c.Location, s.hasNoCommitRule)
	return s
}

// LoadTasksInHome returns a snapshot that has no Plan, and knows only the tasks in progress in home.
func LoadTasksInHome(r *repo.Repo, c Choice) *Snapshot {
	s := Unread(r, c)
	s.Local.Reread()
	for id, saved := range s.Local.Tasks {
		if saved.Home != r.Home.Root || saved.Worktree != "" {
			continue
		}
		state, err := s.TaskState(id)
		if err == nil && state.InFlight() {
			s.InProgress = append(s.InProgress, id)
		}
	}
	return s
}

// ReadPlan reads a plan's file, and none of its journals.
func ReadPlan(r *repo.Repo, location plan.Location) (*plan.Plan, error) {
	s := Unread(r, Choice{Location: location})
	err := s.readPlan()
	return s.Plan, err
}

func (s *Snapshot) hasNoCommitRule(id plan.ID) bool {
	state := s.Replayed[id]
	return state.InFlight() && !state.Workflow.Uses(workflow.Commit) && !state.Workflow.Approval
}

// Reload returns a new snapshot of the plan as it is now.
func (s *Snapshot) Reload() (*Snapshot, error) {
	fresh := Unread(s.Repo, s.Choice)
	fresh.Settings = s.Settings
	fresh.Workflow = s.Workflow
	fresh.Notes = s.Notes
	fresh.Local.Reread()
	fresh.Claims = fresh.readClaims()
	if err := fresh.readPlan(); err != nil {
		return nil, err
	}
	state, err := fresh.Journals.Plan()
	if err != nil {
		return nil, err
	}
	fresh.PlanState = state
	if fresh.Workflow == nil {
		fresh.Workflow, err = fresh.chooseWorkflow()
		if err != nil {
			return nil, err
		}
	}
	return fresh, fresh.replayOpenJournals()
}

func (s *Snapshot) readPlan() error {
	// The path appears in prompts, logs and commit messages, where a line break could inject a line of its own.
	if strings.ContainsFunc(s.File, unicode.IsControl) {
		return fault.BadInput(errcode.BadName, "%q cannot be a plan: its path has a control character", s.File).
			WithFix("rename that folder or file")
	}
	if err := s.Repo.ConfineAll(repo.StateFiles(s.Location)...); err != nil {
		return err
	}
	info, err := os.Stat(s.Repo.Path(s.File))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		root := s.Repo.Home.Root
		return fault.BadInput(errcode.UnknownPlan, "%s is not in %s. Is another branch checked out there?",
			s.File, root).WithFix("git -C %s status", shell.Quote(root))
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > plan.MaxBytes:
		return fault.BadInput(errcode.BadPlan, "%s:1: a plan is a text file of at most 32 MiB", s.File).
			WithFix("split it into smaller plans")
	}
	s.OnDisk, err = s.Repo.Read(s.File)
	if err != nil {
		return err
	}
	return s.setText(s.OnDisk)
}

func (s *Snapshot) setText(text []byte) error {
	p, err := s.Repo.Memo.Plan(s.Dialect(), text)
	var unreadable *plan.ReadError
	if errors.As(err, &unreadable) {
		return fault.BadInput(errcode.BadPlan, "%s:%d: %s", s.File, max(unreadable.Line, 1), unreadable.Problem).
			WithFix("%s", unreadable.Fix)
	}
	if err != nil {
		return err
	}
	s.text = text
	s.Plan = p.Showing(s.shown)
	return nil
}

// replayOpenJournals replays the journals of the tasks that may be in flight. Where a journal and its box disagree, the
// journal wins.
func (s *Snapshot) replayOpenJournals() error {
	held := s.heldJournals()
	var committed map[plan.ID]bool
	if !s.Marks() {
		committed = journalsIn(s.Repo.Path(s.JournalDir()))
	}
	var ticked []plan.ID
	for _, task := range s.Plan.Tasks {
		_, known := s.Local.Tasks[task.ID]
		open := known || held[task.ID] || task.Mark == plan.InProgress
		mayBeOpen := open || committed[task.ID] && task.Mark != plan.Done
		repeatsID := s.Plan.Task(task.ID) != task
		if !mayBeOpen || repeatsID {
			continue
		}
		state, err := s.TaskState(task.ID)
		if err != nil && open {
			return err
		}
		if err != nil {
			continue // whatever is about this task meets the fault again
		}
		s.classify(task, state, held[task.ID])
		if task.Mark == plan.Done && slices.Contains(s.InProgress, task.ID) {
			ticked = append(ticked, task.ID)
		}
	}
	s.addSeenClaims()
	for _, id := range ticked {
		if err := s.setText(s.Plan.SetMark(id, s.markInFlight())); err != nil {
			return err
		}
	}
	return s.setText(s.text)
}

// classify adds a task to the list in which its journal puts it, if any, and decides whether it shows as [-].
func (s *Snapshot) classify(task *plan.Task, state flow.Task, held bool) {
	id := task.ID
	switch {
	case state.Status == flow.Done:
		place := s.Local.Tasks[id]
		uncleared := place.Home == s.Repo.Home.Root && !place.Lingers && state.LandedAs == ""
		if task.Mark == plan.InProgress || uncleared {
			s.Landing = append(s.Landing, id)
		}
	case state.InFlight() && !s.HoldsClaim(id):
		s.ClaimedElsewhere = append(s.ClaimedElsewhere, id)
		s.shown[id] = true
	case state.InFlight():
		s.InProgress = append(s.InProgress, id)
		s.shown[id] = true
		if task.Mark != plan.InProgress && !task.Blocked && (task.Mark == plan.Done || s.Marks()) {
			s.Note("The box of task %s was changed by hand. "+
				"Its journal says that it is in flight, so it counts as [-].", id)
		}
	case s.Marks():
	case state.Last.Kind == flow.SentBack, held && s.IsHeld(id):
		// Uncommitted events here come from a command that was killed before it cleared the box.
		s.shown[id] = true
	}
}
