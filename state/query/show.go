package query

import (
	"context"
	"time"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// ShowRequest names a task.
type ShowRequest struct{ Task reply.TaskID }

// ShowResult is all that is known of one task.
type ShowResult struct {
	reply.Reply
	File string `json:"file"`
	TaskDetail
	// Waiting says why a task that has not started is not ready.
	Waiting string `json:"waiting,omitempty"`
}

// TaskDetail is a task with its text, its history and its proof.
type TaskDetail struct {
	Task Card `json:"task"`
	// Text is the task's own lines in the plan.
	Text     string         `json:"text"`
	Subtasks []reply.TaskID `json:"subtasks,omitempty"`
	// Verify holds the commands that the task adds to the configured checks.
	Verify []string `json:"verify,omitempty"`
	// Summary is the implementer's account of the work, and NoChange the reason given for an empty diff.
	Summary  string `json:"summary,omitempty"`
	NoChange string `json:"no_change,omitempty"`
	// Checks are those of the evidence that the task holds, or landed with.
	// They ran on Tree; Commit is where it landed.
	Checks []reply.Check        `json:"checks,omitempty"`
	Tree   string               `json:"tree,omitempty"`
	Commit string               `json:"commit,omitempty"`
	Events []describe.Event     `json:"events"`
	Rounds []reply.ReviewRound  `json:"rounds,omitempty"`
	Stays  []describe.StageTime `json:"stays,omitempty"`
}

// Show returns one task with its text, its evidence and its history.
func Show(ctx context.Context, r *repo.Repo, request ShowRequest) (*ShowResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ShowResult, error) {
		task, err := s.Named(request.Task)
		if err != nil {
			return nil, err
		}
		t, err := describe.TimelineOf(s, task.ID)
		if err != nil {
			return nil, err
		}
		card := newCardMaker(s).card(task, t)
		next := policy.NextCommand(s, task)
		if card.Waiting != "" {
			next = "notch next"
		}
		result := &ShowResult{
			Reply: reply.Reply{Next: []string{next}}, File: s.File,
			TaskDetail: detail(s, task, card, t, time.Now()), Waiting: card.Waiting,
		}
		result.Commit = string(s.LandedCommit(ctx, t.State))
		return result, nil
	})
}

func detail(s *store.Snapshot, task *plan.Task, card Card, t describe.Timeline, now time.Time) TaskDetail {
	d := TaskDetail{
		Task: card, Text: s.Plan.Text(task), Subtasks: reply.IDs(task.Children), Verify: task.Verify,
		Summary: s.SummaryOf(t.State), Events: append([]describe.Event{}, t.Events...), Stays: t.Stays(now),
	}
	for _, round := range t.State.Rounds {
		d.Rounds = append(d.Rounds, describe.Round(s, task, t.State, round))
	}
	if evidence := t.State.Evidence; evidence != nil {
		d.Checks = reply.ChecksOf(evidence.Checks)
		d.NoChange = evidence.NoChange
		if !evidence.Owed {
			d.Tree = string(evidence.Code.Tree)
		}
	}
	return d
}
