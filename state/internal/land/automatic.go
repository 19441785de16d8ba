package land

import (
	"cmp"
	"context"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
)

// Report records a stage's report, and then does the stages that need no judgement.
func Report(ctx context.Context, s *store.Snapshot, request work.ReportRequest) (*reply.Transition, error) {
	c := command{snapshot: s, task: request.Task, input: request.Input, message: request.Message}
	return c.handIn(ctx, request.Digest(), func(w *workspace.Workspace) (*reply.Transition, error) {
		return work.Report(ctx, w, request)
	})
}

// Review records a review, and then does the stages that need no judgement.
func Review(ctx context.Context, s *store.Snapshot, request work.ReviewRequest) (*reply.Transition, error) {
	c := command{snapshot: s, task: request.Task, input: request.Input, message: request.Message}
	return c.handIn(ctx, request.Digest(), func(w *workspace.Workspace) (*reply.Transition, error) {
		return work.Review(ctx, w, request)
	})
}

// Commit commits a task's reviewed code unless that is done, and then does the stages that need no judgement.
func Commit(ctx context.Context, s *store.Snapshot, request work.CommitRequest) (*reply.Transition, error) {
	c := command{snapshot: s, task: meant(s, request.Task), message: request.Message}
	task, state, err := s.Find(c.task)
	if err != nil || !state.HasPassed(workflow.Commit) {
		return c.run(ctx, func(w *workspace.Workspace) (*reply.Transition, error) {
			return work.Commit(ctx, w, request)
		})
	}
	if state.Status != flow.Done {
		s.Note("Task %s had already been committed.", task.ID)
	}
	return c.resume(ctx, task.ID)
}

// Log writes a task's log or adds to it, and then does the stages that need no judgement.
func Log(ctx context.Context, s *store.Snapshot, request work.LogRequest) (*reply.Transition, error) {
	c := command{snapshot: s, task: meant(s, request.Task), input: request.Input}
	task, state, err := s.Find(c.task)
	if err != nil || state.Status != flow.Done {
		return c.run(ctx, func(w *workspace.Workspace) (*reply.Transition, error) { return work.Log(ctx, w, request) })
	}
	return logLate(ctx, s, task, request)
}

// command is a report, review, commit or log command, which continues through any automatic stages after its own.
type command struct {
	// snapshot is the plan as the last step left it.
	snapshot *store.Snapshot
	task     reply.TaskID
	input    submission.Input
	message  string
}

// step does one stage.
type step func(*workspace.Workspace) (*reply.Transition, error)

// handIn records a report or a review. If the same one is already the last on record, as when a killed command is run
// again, it only continues from there.
func (c *command) handIn(ctx context.Context, digest string, record step) (*reply.Transition, error) {
	s := c.snapshot
	actor, _ := s.Repo.Actor(ctx) // without one the step is refused
	task, state, err := s.Find(meant(s, c.task))
	if err != nil || !state.Repeats(digest, actor) {
		return c.run(ctx, record)
	}
	s.Note("This was on record already.")
	result, err := c.resume(ctx, task.ID)
	if err == nil && state.HandedIn.Kind == flow.Reviewed && len(state.Rounds) > 0 {
		describe.AddVerdict(result, s, task, state, state.Rounds[len(state.Rounds)-1])
	}
	return result, err
}

// run does the command's own stage, and those that follow.
func (c *command) run(ctx context.Context, own step) (*reply.Transition, error) {
	result, err := c.inWorkspace(ctx, own)
	if err != nil {
		return nil, err
	}
	return c.goOn(ctx, result)
}

// resume is run for a command whose own stage is done.
func (c *command) resume(ctx context.Context, id plan.ID) (*reply.Transition, error) {
	c.task = reply.TaskID(id)
	if c.snapshot.Replayed[id].Status == flow.Done {
		return c.land(ctx)
	}
	return c.goOn(ctx, describe.Transition(c.snapshot, id))
}

func (c *command) inWorkspace(ctx context.Context, do step) (*reply.Transition, error) {
	keepSnapshot := func(w *workspace.Workspace) (*reply.Transition, error) {
		defer func() { c.snapshot = w.Snapshot }()
		c.task = reply.TaskID(w.Task.ID)
		return do(w)
	}
	return workspace.RunOn(ctx, c.snapshot, c.task, c.input, keepSnapshot)
}

// goOn does each automatic stage, as the command's actor. Each is recorded separately, so after a kill or a refusal,
// the same command or that stage's own can continue.
func (c *command) goOn(ctx context.Context, result *reply.Transition) (*reply.Transition, error) {
	r := c.snapshot.Repo
	actor, err := r.Actor(ctx)
	if err != nil {
		return nil, err
	}
	usedMessage := false
	for result.Task.Status == reply.StatusInProgress && !r.Options.Stepwise {
		state := c.snapshot.Replayed[plan.ID(c.task)]
		if !state.GoesOn(actor) {
			break
		}
		usedMessage = true
		next, err := c.doStage(ctx, state.At().Command)
		if err != nil {
			return c.stop(result, state.Stage, err)
		}
		result = after(result, next)
	}
	if c.message != "" && !usedMessage && result.Commit == "" {
		c.snapshot.Note("This command has made no commit, so --message is not used.")
	}
	return result, nil
}

func (c *command) doStage(ctx context.Context, due workflow.Command) (*reply.Transition, error) {
	if due == workflow.Land {
		return c.land(ctx)
	}
	return c.inWorkspace(ctx, func(w *workspace.Workspace) (*reply.Transition, error) {
		if due == workflow.Commit {
			return work.Commit(ctx, w, work.CommitRequest{Message: c.message})
		}
		return work.Log(ctx, w, work.LogRequest{})
	})
}

func (c *command) land(ctx context.Context) (*reply.Transition, error) {
	return Done(ctx, c.snapshot, DoneRequest{Task: c.task, Message: c.message, unasked: true})
}

// after merges the replies of two consecutive steps: the later one's, plus the fields that only the earlier has.
func after(earlier, later *reply.Transition) *reply.Transition {
	later.Report, later.Verdict, later.Score = earlier.Report, earlier.Verdict, earlier.Score
	later.Record = cmp.Or(earlier.Record, later.Record)
	later.Commit = cmp.Or(later.Commit, earlier.Commit)
	if len(later.Checks) == 0 {
		later.Checks = earlier.Checks
	}
	return later
}

// stop builds the reply when the command's own stage succeeded but an automatic one was refused. That is still a
// success, unless it was interrupted or a person must now decide.
func (c *command) stop(result *reply.Transition, at workflow.StageName, err error) (*reply.Transition, error) {
	refusal := reply.Explain(err)
	refusal.Message = "this is on record, but stage " + string(at) + ", which follows, is refused: " + refusal.Message
	if refusal.Exit == reply.ExitNeedsHuman || refusal.Code == errcode.Interrupted {
		refusal.Details.Verdict, refusal.Details.Score = result.Verdict, result.Score
		refusal.Details.Record = result.Record
		return nil, refusal
	}
	s, err := c.snapshot.Reload()
	if err != nil {
		return nil, refusal
	}
	task, _, err := s.Find(c.task)
	if err != nil {
		return nil, refusal
	}
	result = after(result, describe.Transition(s, task.ID))
	result.Checks = refusal.Details.Checks
	result.Stopped = refusal
	refusal.Fix = c.withMessage(refusal.Fix)
	if program, _, _ := strings.Cut(refusal.Fix, " "); program == "notch" || program == "git" {
		result.Next = []string{refusal.Fix}
	}
	refusal.Fix = s.Runnable(refusal.Fix)
	return result, nil
}

// withMessage adds the command's --message to a Fix that makes the commit, unless the Fix has one already.
func (c *command) withMessage(fix string) string {
	commits := strings.HasPrefix(fix, "notch done ") || strings.HasPrefix(fix, "notch commit ")
	if c.message == "" || !commits || strings.Contains(fix, " --message ") {
		return fix
	}
	return fix + " --message " + shell.Quote(c.message)
}
