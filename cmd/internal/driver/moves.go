package driver

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state"
)

// clerk makes a move that needs no agent.
func (e *errand) clerk(ctx context.Context, a *state.Assignment) (err error) {
	stage := a.Task.Stage
	switch a.Command {
	case state.CommandStart:
		_, err = e.repo.Start(ctx, state.StartRequest{Task: e.id})
	case state.CommandCommit:
		_, err = e.repo.Commit(ctx, state.CommitRequest{Task: e.id, Stage: stage})
	case state.CommandLog:
		_, err = e.repo.Log(ctx, state.LogRequest{Task: e.id, Stage: stage, Summary: cmp.Or(e.summary, a.Task.Title)})
	case state.CommandDone:
		_, err = e.repo.Done(ctx, state.DoneRequest{Task: e.id})
	default:
		_, err = e.repo.Verify(ctx, state.VerifyRequest{Task: e.id, Stage: stage})
	}
	return err
}

// panel has every expert who is still owed report, side by side.
func (e *errand) panel(ctx context.Context, a *state.Assignment) error {
	errs := make([]error, len(a.Task.Experts))
	var experts sync.WaitGroup
	for i, expert := range a.Task.Experts {
		experts.Go(func() { errs[i] = e.delegate(ctx, a, expert) })
	}
	experts.Wait()
	return fault.First(errs)
}

// delegate has an agent do the stage's work, and then makes the move, unless the agent has.
func (e *errand) delegate(ctx context.Context, a *state.Assignment, expert string) error {
	job := job{
		task: e.id, stage: a.Stage, role: a.Role, actor: a.Actor, expert: expert, dir: a.Dir, edits: a.Edits, checks: a.Checks,
		brief: state.BriefRequest{Task: e.id, Expert: expert},
	}
	return e.persist(ctx, job, e.setback, func(result state.Input, crash error) error {
		now, err := e.shift.Assign(e.id)
		switch {
		case err != nil:
			return err
		case now.Command != a.Command || now.Task.Stage != a.Task.Stage || now.Task.Step != a.Task.Step || expert != "" && !slices.Contains(now.Task.Experts, expert):
			return nil
		case crash != nil:
			return crash
		case result.JSON == nil && a.Command != state.CommandVerify && place(now.Task) != place(a.Task):
			return nil
		}
		return e.handIn(ctx, a, expert, result)
	})
}

// handIn makes the move with an agent's result, as that agent.
func (e *errand) handIn(ctx context.Context, a *state.Assignment, expert string, result state.Input) error {
	repo, err := e.as(a.Actor)
	if err != nil {
		return err
	}
	var moved *state.Transition
	switch stage := a.Task.Stage; {
	case a.GivesUp(result):
		moved, err = repo.Report(ctx, state.ReportRequest{Task: e.id, Input: result})
	case a.Clerical || a.Command == state.CommandVerify:
		moved, err = e.verify(ctx, repo, a, result)
	case result.JSON == nil:
		return badResult("it wrote nothing to the file that $NOTCH_RESULT names")
	case a.Command == state.CommandReport:
		moved, err = repo.Report(ctx, state.ReportRequest{Task: e.id, Stage: stage, Input: result})
	default:
		moved, err = repo.Review(ctx, state.ReviewRequest{Task: e.id, Stage: stage, Expert: expert, Input: result})
	}
	if err == nil && moved.Verdict != "" {
		e.emit(Event{Task: e.id, Kind: Judged, Stage: a.Task.Stage, Text: string(moved.Verdict)})
	}
	return err
}

func (e *errand) verify(ctx context.Context, repo *state.Repo, a *state.Assignment, result state.Input) (*state.Transition, error) {
	summary, err := result.Summary()
	if err != nil {
		return nil, badResult(err.Error())
	}
	if _, err := e.shift.Settle(e.id); err != nil {
		return nil, err
	}
	e.summary = cmp.Or(summary, e.summary)
	moved, err := repo.Verify(ctx, state.VerifyRequest{Task: e.id, Summary: summary})
	if a.Clerical && hasCode(err, "wrong_stage") {
		// The agent has left the code as it was, and the move can be tried again.
		return &state.Transition{}, nil
	}
	return moved, err
}
