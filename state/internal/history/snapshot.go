package history

import (
	"errors"
	"io/fs"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// Snapshot is one plan as a commit, or the working files, have it.
type Snapshot struct {
	plan.Location
	Read     journal.ReadFile
	Journals *journal.Reader
	// Plan has no tasks when the file is absent, or when Unreadable says why it cannot be read.
	Plan       *plan.Plan
	Unreadable *plan.ReadError
	// PlanState is what the plan's own journal says, as far as that replays.
	PlanState flow.Plan
}

// Load reads a plan. Its error is a failed read, never a fault in what was read.
func Load(location plan.Location, read journal.ReadFile) (*Snapshot, error) {
	s := &Snapshot{Location: location, Read: read, Journals: journal.NewReader(location, read)}
	text, err := read(location.File)
	if limit.Exceeded(err) != nil {
		s.Unreadable = plan.TooLarge()
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Plan, err = location.Dialect().Parse(text)
	if errors.As(err, &s.Unreadable) {
		s.Plan, err = plan.Parse(nil)
	}
	s.PlanState, _ = s.Journals.Plan()
	return s, err
}

// State replays a task's journal. One that does not replay proves nothing, as if the task had never started.
func (s *Snapshot) State(id plan.ID) flow.Task {
	state, err := s.Journals.Task(id)
	if err != nil {
		return flow.New(string(id))
	}
	return state
}

// successor returns the task that an earlier version of the plan had as was: renumbered, reworded or as it stood.
func (s *Snapshot) successor(was *plan.Task) *plan.Task {
	now := s.Plan.Task(was.ID)
	if now != nil && now.Title == was.Title {
		return now
	}
	for _, task := range s.Plan.Tasks {
		if task.Title == was.Title {
			return task
		}
	}
	return now
}
