package drive

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// NoticeEvent is the kind of a Notice.
type NoticeEvent string

// The events.
const (
	NeedsHuman NoticeEvent = "needs_human"
	Paused     NoticeEvent = "paused"
	Finished   NoticeEvent = "finished"
)

// Notice is what the notify command is given.
type Notice struct {
	Event NoticeEvent `json:"event"`
	Plan  string      `json:"plan"`
	// Message is the whole notice as one sentence, for a command that only forwards text.
	Message string       `json:"message"`
	Task    reply.TaskID `json:"task,omitempty"`
	Reason  string       `json:"reason,omitempty"`
	Fix     string       `json:"fix,omitempty"`
	// Until is when a paused run tries again.
	Until time.Time `json:"until,omitzero"`
	// The rest tell how a run has finished.
	Complete *bool          `json:"complete,omitempty"`
	Landed   []reply.TaskID `json:"landed,omitzero"`
	Usage    usage.Usage    `json:"usage,omitzero"`
	Error    *reply.Error   `json:"error,omitempty"`
}

// Question returns the notice of a task that needs a person.
func Question(plan string, id reply.TaskID, reason, fix string) Notice {
	return Notice{
		Event: NeedsHuman, Plan: plan, Task: id, Reason: reason, Fix: fix,
		Message: fmt.Sprintf("Task %s of %s needs a person: %s", id, plan, reason),
	}
}

// notifyTime limits the notify command, so that one that hangs does not stall the run.
const notifyTime = 10 * time.Second

// Notifier runs the notify command of notch.toml, in home.
type Notifier struct{ command, dir string }

func notifierOf(s *store.Snapshot) Notifier { return Notifier{s.Settings.Notify, s.Repo.Home.Root} }

// Send gives the command one notice, as a line of JSON. Without a command it does nothing.
func (n Notifier) Send(ctx context.Context, notice Notice) error {
	if n.command == "" {
		return nil
	}
	input, err := os.CreateTemp("", "notch-notice-")
	if err != nil {
		return err
	}
	defer os.Remove(input.Name())
	defer input.Close()
	if err := json.NewEncoder(input).Encode(notice); err != nil {
		return err
	}
	if _, err := input.Seek(0, io.SeekStart); err != nil {
		return err
	}
	spec := process.Spec{Command: n.command, Dir: n.dir, Env: git.Environ(), Timeout: notifyTime, Input: input}
	ending, err := process.Run(ctx, spec, io.Discard)
	switch {
	case ending.TimedOut:
		return fmt.Errorf("it ran out of its %s", notifyTime)
	case ending.Exit != 0:
		return fmt.Errorf("it ended with exit status %d", ending.Exit)
	}
	return err
}

// NoticesResult holds the notices that are due, and the way to send them.
type NoticesResult struct {
	reply.Reply
	Notices  []Notice
	Notifier Notifier
}

// UnsentNotices returns a notice for each task that needs a person, if none has been returned for that question before.
func UnsentNotices(r *repo.Repo) (*NoticesResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*NoticesResult, error) {
		result := &NoticesResult{Notifier: notifierOf(s)}
		if s.Settings.Notify == "" {
			return result, nil
		}
		for _, task := range describe.Active(s) {
			state := s.Replayed[task.ID]
			if state.Status == flow.NeedsHuman && markSent(s.Local.OutputDir(task.ID), state.Last.Time) == nil {
				fix := s.Runnable(policy.NextCommand(s, task))
				result.Notices = append(result.Notices, Question(s.Name, reply.TaskID(task.ID), state.Reason, fix))
			}
		}
		return result, nil
	})
}

// UnsentNotices calls the package's UnsentNotices on the session's plan.
func (s *Session) UnsentNotices() (*NoticesResult, error) {
	r, err := repo.Open(s.Options)
	if err != nil {
		return nil, err
	}
	return UnsentNotices(r)
}

// markSent creates a marker for the question, and fails if it exists. The marker is deleted with the task's output when
// the task lands.
func markSent(dir string, asked time.Time) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.Mkdir(filepath.Join(dir, fmt.Sprint("told-", asked.UnixMilli())), 0o777)
}
