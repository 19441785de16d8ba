package store

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Load reads a plan and the journals of its tasks in progress, and chooses its workflow.
func Load(r *repo.Repo, c Choice) (*Snapshot, error) {
	s, err := Unread(r, c).Reload()
	if err != nil {
		return s, err
	}
	s.Workflow, err = s.chooseWorkflow()
	return s, err
}

// Unread returns a snapshot that has read nothing yet.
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

// Reload returns the plan as it stands now.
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
	return fresh, fresh.replayOpenJournals()
}

func (s *Snapshot) readPlan() error {
	// The name goes into prompts, logs and commit messages, where a line of its own could pass for notch's.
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
	s.text = text
	s.Plan = p
	return err
}

// replayOpenJournals replays the tasks that are marked [-] or have local state on
// this machine. The journal outranks a box that was changed by hand.
func (s *Snapshot) replayOpenJournals() error {
	var mismarked []plan.ID
	for _, task := range s.Plan.Tasks {
		saved, known := s.Local.Tasks[task.ID]
		if task.Mark != plan.InProgress && !known || s.Plan.Task(task.ID) != task {
			continue
		}
		state, err := s.TaskState(task.ID)
		switch {
		case err != nil:
			return err
		case state.Proves(task.Title) && (task.Mark == plan.InProgress || saved.Home == s.Repo.Home.Root):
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
		s.Note("The box of task %s was changed by hand. "+
			"Its journal says that it is in flight, so it counts as [-].", id)
		if err := s.setText(s.Plan.SetMark(id, plan.InProgress)); err != nil {
			return err
		}
	}
	return nil
}
