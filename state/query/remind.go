package query

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// RemindResult holds work in flight that an agent could move on. Next has a command for each task.
type RemindResult struct {
	reply.Reply
	Tasks []reply.Task `json:"tasks"`
}

// Remind returns the tasks in flight of which the agent's session has not been reminded; in a task's
// worktree, that task alone. It notes each under the git directory, and leaves out one that it
// cannot note, so no task is returned twice.
func Remind(r *repo.Repo, session string) (*RemindResult, error) {
	ledgers, err := pressing(r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result := &RemindResult{}
	for _, s := range ledgers {
		for _, task := range describe.Active(s) {
			mine := r.Bound == nil || r.Bound.Task == task.ID
			if mine && s.Replayed[task.ID].Status != flow.NeedsHuman && r.InGit && noteReminder(s, task.ID, session) == nil {
				result.Tasks = append(result.Tasks, describe.Task(s, task))
				result.Next = append(result.Next, s.Runnable(policy.NextCommand(s, task)))
			}
		}
	}
	return result, nil
}

// noteReminder fails if the note is there already. It goes with the task's output when the task lands.
func noteReminder(s *store.Snapshot, id plan.ID, session string) error {
	if err := os.MkdirAll(s.Local.OutputDir(id), 0o777); err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(session))
	note, err := os.OpenFile(filepath.Join(s.Local.OutputDir(id), fmt.Sprintf("reminded-%x", sum[:8])), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	return note.Close()
}
