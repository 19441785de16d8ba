package state

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// RemindResult holds work in flight that an agent could move on. Next has a command for each task.
type RemindResult struct {
	Reply
	Tasks []Task `json:"tasks"`
}

// Remind returns the tasks in flight of which the agent's session has not been reminded; in a task's
// worktree, that task alone. It notes each under the git directory, and leaves out one that it
// cannot note, so no task is returned twice.
func (r *Repo) Remind(session string) (*RemindResult, error) {
	ledgers, err := r.pressing()
	if err != nil {
		return nil, explain(err)
	}
	result := &RemindResult{}
	for _, l := range ledgers {
		for _, task := range l.active() {
			mine := r.bound == nil || r.bound.Task == task.ID
			if mine && l.replayed[task.ID].Status != flow.NeedsHuman && r.inGit && l.noteReminder(task.ID, session) == nil {
				result.Tasks = append(result.Tasks, l.describe(task))
				result.Next = append(result.Next, l.address(l.command(task)))
			}
		}
	}
	return result, nil
}

// noteReminder fails if the note is there already. It goes with the task's output when the task lands.
func (l *ledger) noteReminder(id plan.ID, session string) error {
	if err := os.MkdirAll(l.outputDir(id), 0o777); err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(session))
	note, err := os.OpenFile(filepath.Join(l.outputDir(id), fmt.Sprintf("reminded-%x", sum[:8])), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	return note.Close()
}
