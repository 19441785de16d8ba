package state

import (
	"cmp"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ShowResult is all that is known of one task.
type ShowResult struct {
	Reply
	File string `json:"file"`
	TaskDetail
	// Waiting says why a task that has not started is not ready.
	Waiting string `json:"waiting,omitempty"`
}

// TaskDetail is a task with its text, its history and its proof.
type TaskDetail struct {
	Task Card `json:"task"`
	// Text is the task's own lines in the plan.
	Text     string   `json:"text"`
	Subtasks []TaskID `json:"subtasks,omitempty"`
	// Verify holds the commands that the task adds to the configured checks.
	Verify []string `json:"verify,omitempty"`
	// Summary is the implementer's account of the work, and NoChange the reason given for an empty diff.
	Summary  string `json:"summary,omitempty"`
	NoChange string `json:"no_change,omitempty"`
	// Checks are those of the evidence that the task holds, or landed with. They ran on Tree; Commit is where it landed.
	Checks []Check       `json:"checks,omitempty"`
	Tree   string        `json:"tree,omitempty"`
	Commit string        `json:"commit,omitempty"`
	Events []Event       `json:"events"`
	Rounds []ReviewRound `json:"rounds,omitempty"`
	Stays  []StageTime   `json:"stays,omitempty"`
}

// ReviewRound is a review that reached a verdict.
type ReviewRound struct {
	Number  int     `json:"number"`
	Stage   Stage   `json:"stage"`
	Verdict Verdict `json:"verdict"`
	// Accepted is true when the verdict let the task go on.
	Accepted  bool      `json:"accepted"`
	Reviewers []string  `json:"reviewers"`
	Findings  []Finding `json:"findings,omitempty"`
	// Record is the file that shows it.
	Record string `json:"record"`
}

// ShowRequest names a task.
type ShowRequest struct{ Task TaskID }

// Show returns one task with its text, its evidence and its history.
func (r *Repo) Show(request ShowRequest) (*ShowResult, error) {
	return onPlan(r, func(l *ledger) (*ShowResult, error) {
		task, err := l.named(request.Task)
		if err != nil {
			return nil, err
		}
		t, err := replay(l.journals, task.ID)
		if err != nil {
			return nil, err
		}
		l.replayed[task.ID] = t.state
		card := l.cardMaker().card(task, t)
		next := l.command(task)
		if card.Waiting != "" {
			next = "notch next"
		}
		return &ShowResult{Reply: Reply{Next: []string{next}}, File: l.File, TaskDetail: l.detail(task, card, t, time.Now()), Waiting: card.Waiting}, nil
	})
}

func (l *ledger) detail(task *plan.Task, card Card, t timeline, now time.Time) TaskDetail {
	d := TaskDetail{
		Task: card, Text: l.plan.Text(task), Subtasks: ids(task.Children), Verify: task.Verify,
		Summary: t.state.Summary, Events: append([]Event{}, t.events...), Stays: t.stays(now),
	}
	for _, round := range t.state.Rounds {
		d.Rounds = append(d.Rounds, l.reviewRound(task, t.state, round))
	}
	if evidence := t.state.Evidence; evidence != nil {
		if d.Checks, d.NoChange = checksOf(evidence.Checks), evidence.NoChange; !evidence.Owed {
			d.Tree = string(evidence.Code.Tree)
		}
	}
	if t.state.Status == flow.Done {
		d.Commit = string(t.state.Landed.Landing.Commit)
	}
	return d
}

func (l *ledger) reviewRound(task *plan.Task, state flow.Task, round flow.Round) ReviewRound {
	shown := ReviewRound{
		Number: round.Number, Stage: Stage(round.Stage.Name), Verdict: Verdict(round.Word()),
		Accepted: round.Verdict == flow.Accept, Findings: findingsOf(round.Findings()), Record: l.roundPath(task, state, round),
	}
	for _, review := range round.Reviews {
		shown.Reviewers = append(shown.Reviewers, cmp.Or(review.Expert, review.Actor))
	}
	return shown
}
