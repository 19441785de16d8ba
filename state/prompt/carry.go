package prompt

import (
	"context"
	"slices"
	"time"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/task"
)

// CarryFirst adds the full brief to the reply of `start`. s is the snapshot from before the start.
func CarryFirst(ctx context.Context, s *store.Snapshot, result *reply.Transition) {
	s, task := awaitingAgent(s, s.Workflow, result)
	if task == nil {
		return
	}
	state := s.Replayed[task.ID]
	// Whoever starts a task counts as its implementer, unless the task only reviews others.
	if state.At().BarsImplementers() && !state.Track.Judges {
		describe.BriefFirst(s, result)
		return
	}
	whole, err := taskBrief(ctx, s, BriefRequest{Task: result.Task.ID})
	if err != nil {
		describe.BriefFirst(s, result) // which says what is wrong
		return
	}
	result.Brief = whole.Brief
	if sets.ContainsFold(state.Claim.Authors, state.Holder) && state.At().BarsImplementers() {
		s.Note("%s implemented work that this task judges, so hand this brief to a fresh agent.", state.Holder)
	}
}

// StartWave starts every task that is ready, and carries the brief of the first. The others' agents ask for theirs.
func StartWave(ctx context.Context, r *repo.Repo, request task.StartRequest) (*task.StartWaveResult, error) {
	return task.StartWave(ctx, r, request, CarryFirst)
}

// CarryNext adds the next brief to the reply of a stage's command; before is the task's state before that command. If
// the same agent continues, it gets only what is new in its brief. If another takes over, the reply suggests the
// command that prints that agent's brief.
func CarryNext(ctx context.Context, s *store.Snapshot, before flow.Task, result *reply.Transition) {
	if !before.InFlight() {
		return
	}
	s, task := awaitingAgent(s, before.Workflow, result)
	if task == nil {
		return
	}
	state := s.Replayed[task.ID]
	if result.Stopped != nil {
		// A failed recheck sends the task back to a worker. Any other refusal has its own fix.
		if !state.At().Automatic() {
			describe.BriefFirst(s, result)
		}
		return
	}
	acted := before.At()
	if state.Last.Kind == flow.Checked {
		acted = policy.RanAt(before, state)
	}
	switch {
	case state.Last.Seq == before.Last.Seq: // as after `verify --step N`, which records nothing
	case !sameAgent(task, acted, state.At()):
		describe.BriefFirst(s, result)
	case state.Stage != before.Stage || state.PartsDone != before.PartsDone:
		sequel, err := sequelBrief(ctx, s, task, before)
		if err != nil {
			describe.BriefFirst(s, result) // which says what is wrong
			return
		}
		result.Brief = sequel.Brief
	}
}

// awaitingAgent reads the plan again, and returns the reply's task if that is still at a stage with a brief.
// The command has succeeded, so nothing here may fail it: a reply with no brief names the command that gives one.
func awaitingAgent(s *store.Snapshot, w *workflow.Workflow, result *reply.Transition) (*store.Snapshot, *plan.Task) {
	if s.Repo.Options.Stepwise || result.Task.Status != reply.StatusInProgress || !w.NeedsBriefs() {
		return nil, nil
	}
	s, err := s.Reload()
	if err != nil {
		return nil, nil
	}
	task, state, err := s.Find(result.Task.ID)
	if err != nil || state.Stage != workflow.StageName(result.Task.Stage) || policy.BriefCommand(s, task) == nil {
		return nil, nil
	}
	return s, task
}

// sameAgent reports whether the agent that acted at one stage also takes the next. Having the same role is not enough:
// an agent never switches between implementing and reviewing, or between experts of a panel.
func sameAgent(task *plan.Task, acted, next *workflow.Stage) bool {
	if policy.ForTask(acted.Role, task) != policy.ForTask(next.Role, task) {
		return false
	}
	if next.Command == workflow.Commit {
		return acted.BarsImplementers() || !next.Independent
	}
	if acted.Rubric != nil && next.Rubric != nil {
		return len(acted.Rubric.Experts)+len(next.Rubric.Experts) == 0
	}
	return acted.Rubric == nil && next.Rubric == nil && acted.Independent == next.Independent
}

// sequelBrief returns only the parts of the task's brief that the previous stage's brief did not have.
func sequelBrief(ctx context.Context, s *store.Snapshot, task *plan.Task, before flow.Task) (*BriefResult, error) {
	earlier := taskPrompt{snapshot: s, task: task, state: before, brief: &brief.Brief{}}
	earlier.addStage("")
	if err := earlier.addContext(ctx); err != nil {
		return nil, err
	}
	b := newBrief(s, BriefRequest{})
	p := taskPrompt{snapshot: s, task: task, state: s.Replayed[task.ID], brief: &b}
	p.addTask(describe.Task(s, task))
	p.addStage("")
	if err := p.addContext(ctx); err != nil {
		return nil, err
	}
	p.dropKnown(earlier)
	if err := p.addNews(before); err != nil {
		return nil, err
	}
	return render(s, b, brief.SequelFrame, p.jobs()...)
}

// dropKnown takes out what the earlier brief said in the same words.
func (p taskPrompt) dropKnown(earlier taskPrompt) {
	b, known := p.brief, earlier.brief
	if slices.Equal(b.Checks, known.Checks) {
		b.Checks = nil
	}
	if known.Step != nil && b.StepNumber == known.StepNumber {
		b.Step = nil
	}
	if slices.Equal(b.Findings, earlier.state.Findings) {
		b.Findings = nil
	}
	if len(known.Produces) > 0 {
		b.Produces = nil
	}
	if len(known.Runs) > 0 {
		b.Runs = nil
	}
}

// addNews adds the discoveries that others posted since the task entered its previous stage.
func (p taskPrompt) addNews(before flow.Task) error {
	events, err := p.snapshot.Journals.Events(p.task.ID)
	if err != nil {
		return err
	}
	var since time.Time
	for _, e := range slices.Backward(events[:min(before.Last.Seq, len(events))]) {
		if e.Stage != before.Stage {
			break
		}
		since = e.Time
	}
	p.addDiscoveries(func(r board.Record) bool {
		written, dated := r.Time()
		return !dated || written.Before(since) || r.By(string(p.task.ID))
	})
	return nil
}
