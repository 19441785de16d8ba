package query

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// RemindResult holds work in flight that an agent could move on. Next has a command for each task.
type RemindResult struct {
	reply.Reply
	Tasks []reply.Task `json:"tasks"`
}

// Remind returns the tasks in flight that this agent session has not been reminded of; in a task's worktree, only that
// task. It records each reminder under the git directory, and skips a task if that fails, so no task is returned twice.
func Remind(r *repo.Repo, session string) (*RemindResult, error) {
	plans, err := plansByUrgency(r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result := &RemindResult{}
	for _, s := range plans {
		for _, task := range describe.Active(s) {
			mine := r.Bound == nil || r.Bound.Task == task.ID
			if !mine || s.Replayed[task.ID].Status == flow.NeedsHuman || !r.InGit {
				continue
			}
			if err := noteReminder(s.Local.OutputDir(task.ID), session); err == nil {
				result.Tasks = append(result.Tasks, describe.Task(s, task))
				result.Next = append(result.Next, s.Runnable(policy.NextCommand(s, task)))
			}
		}
	}
	return result, nil
}

// noteReminder creates a marker for the session, and fails if it exists. The marker is deleted with the task's output
// when the task lands.
func noteReminder(dir, session string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(session))
	name := filepath.Join(dir, fmt.Sprintf("reminded-%x", sum[:8]))
	note, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	return note.Close()
}
