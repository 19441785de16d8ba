package driver

import (
	"context"
	"slices"
	"sync"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/prompt"
)

// moveWithoutAgent makes a move that needs no agent.
func (r *taskRun) moveWithoutAgent(ctx context.Context, a *drive.Assignment) (err error) {
	stage := a.Task.Stage
	switch a.Command {
	case drive.CommandStart:
		_, err = r.repo.Start(ctx, state.StartRequest{Task: r.id})
	case drive.CommandCommit:
		err = r.commit(ctx, a)
	case drive.CommandLog:
		_, err = r.repo.Log(ctx, state.LogRequest{Task: r.id, Stage: stage})
	case drive.CommandDone:
		_, err = r.repo.Done(ctx, state.DoneRequest{Task: r.id})
	default:
		_, err = r.repo.Verify(ctx, state.VerifyRequest{Task: r.id, Stage: stage})
	}
	return err
}

// commit commits as the reviewer, since the run's own actor started the task.
func (r *taskRun) commit(ctx context.Context, a *drive.Assignment) error {
	repo, err := r.as(a.Clerk)
	if err != nil {
		return err
	}
	_, err = repo.Commit(ctx, state.CommitRequest{Task: r.id, Stage: a.Task.Stage})
	return err
}

// askExperts calls, concurrently, every expert who has not reported yet.
func (r *taskRun) askExperts(ctx context.Context, a *drive.Assignment) error {
	errs := make([]error, len(a.Task.Experts))
	var experts sync.WaitGroup
	for i, expert := range a.Task.Experts {
		seat := *a
		seat.Actor = a.Experts[expert]
		experts.Go(func() { errs[i] = r.delegate(ctx, &seat, expert) })
	}
	experts.Wait()
	return fault.First(errs)
}

func jobOf(a *drive.Assignment) job {
	return job{
		task: a.Task.ID, stage: a.Stage, role: a.Role, actor: a.Actor, dir: a.Dir, edits: a.Edits, checks: a.Checks,
		shape: a.Shape, mayFail: a.MayFail,
	}
}

// conversationAt returns the task's earlier conversation at this stage and step, or a new one.
func (r *taskRun) conversationAt(a *drive.Assignment) *conversation {
	key := string(a.Stage) + " " + a.Task.Step
	if r.conversations[key] == nil {
		r.conversations[key] = &conversation{}
	}
	return r.conversations[key]
}

func (r *taskRun) endConversations() {
	for _, c := range r.conversations {
		c.end()
	}
}

// delegate calls an agent to do the stage's work, and then makes the transition, unless the agent made it itself.
func (r *taskRun) delegate(ctx context.Context, a *drive.Assignment, expert string) error {
	job := jobOf(a)
	job.expert, job.effort = expert, r.effort
	job.brief = prompt.BriefRequest{Task: r.id, Expert: expert}
	if !a.Judges {
		job.conversation = r.conversationAt(a)
	}
	return r.callAndRetry(ctx, job, r.lastRefusal, func(result state.Input, crash error) error {
		now, err := r.session.Assign(r.id)
		if err != nil {
			return err
		}
		movedOn := now.Command != a.Command || now.Task.Stage != a.Task.Stage || now.Task.Step != a.Task.Step
		hasReported := expert != "" && !slices.Contains(now.Task.Experts, expert)
		switch {
		case movedOn || hasReported:
			return nil
		case crash != nil:
			return crash
		case result.JSON == nil && a.Command != drive.CommandVerify && position(now.Task) != position(a.Task):
			return nil
		case r.session.LacksFailingTest(ctx, a):
			// An attempt that is spent on this would blame the task for an agent that does nothing.
			return agentFailure("it changed no file, and the stage needs a test that fails")
		}
		return r.submit(ctx, a, expert, result)
	})
}

// submit makes the move with an agent's result, as that agent.
func (r *taskRun) submit(ctx context.Context, a *drive.Assignment, expert string, result state.Input) error {
	repo, err := r.as(a.Actor)
	if err != nil {
		return err
	}
	var moved *state.Transition
	switch stage := a.Task.Stage; {
	case a.GivesUp(result):
		moved, err = repo.Report(ctx, state.ReportRequest{Task: r.id, Input: result})
	case a.NeedsNoAgent || a.Command == drive.CommandVerify:
		moved, err = r.verify(ctx, repo, a, result)
	case result.JSON == nil:
		return errNoResult()
	case a.Command == drive.CommandReport:
		moved, err = repo.Report(ctx, state.ReportRequest{Task: r.id, Stage: stage, Input: result})
	default:
		moved, err = repo.Review(ctx, state.ReviewRequest{Task: r.id, Stage: stage, Expert: expert, Input: result})
	}
	if err == nil && moved.Verdict != "" {
		r.emit(Event{Task: r.id, Kind: Judged, Stage: a.Task.Stage, Text: string(moved.Verdict)})
	}
	return err
}

func (r *taskRun) verify(
	ctx context.Context, repo *state.Repo, a *drive.Assignment, result state.Input,
) (*state.Transition, error) {
	summary, err := result.Summary()
	if err != nil {
		return nil, badResult(err.Error())
	}
	if _, err := r.session.Settle(ctx, r.id); err != nil {
		return nil, err
	}
	moved, err := repo.Verify(ctx, state.VerifyRequest{Task: r.id, Summary: summary, Input: result.Artifacts()})
	if a.NeedsNoAgent && hasCode(err, errcode.WrongStage) {
		// The agent has left the code as it was, and the move can be tried again.
		return &state.Transition{}, nil
	}
	return moved, err
}
