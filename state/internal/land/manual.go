package land

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// signOff ticks a task on a person's word, in one state commit that holds no code.
func signOff(ctx context.Context, s *store.Snapshot, request DoneRequest) (*reply.Transition, error) {
	if err := request.validateSignOff(); err != nil {
		return nil, err
	}
	var id plan.ID
	var before flow.Task
	s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
		task, state, err := tx.Task(ctx, request.Task, request.Stage)
		if err != nil {
			return err
		}
		id, before = task.ID, state
		if state.Status == flow.Done && !state.Reworded {
			tx.Snapshot.Note("Task %s had already landed.", id)
		} else if err := recordSignOff(ctx, tx, task, state, request.Reason); err != nil {
			return err
		}
		if err := tick(ctx, tx, id); err != nil {
			return err
		}
		return tx.CommitEvents(ctx, "sign off", task)
	})
	if err != nil {
		return nil, err
	}
	if err := clearPlace(ctx, s, before); err != nil {
		return nil, err
	}
	result := describe.Onwards(s, id)
	result.Commit = string(s.LandedCommit(ctx, s.Replayed[id]))
	return result, nil
}

// clearPlace removes the worktree and local state of a task that was signed off. Its code did not land, so any work is
// kept.
func clearPlace(ctx context.Context, s *store.Snapshot, before flow.Task) error {
	if before.Workflow == nil {
		return nil
	}
	if err := worktree.Remove(ctx, s, before); err != nil {
		return err
	}
	return s.Local.Forget(plan.ID(before.ID))
}

func (request DoneRequest) validateSignOff() error {
	var problem string
	switch {
	case !request.Manual:
		problem = "--reason goes with --manual"
	case request.Task == "":
		problem = "--manual needs the task to sign off"
	case strings.TrimSpace(request.Reason) == "":
		problem = "--manual needs --reason, which goes on record"
	case request.Summary != "" || request.Message != "":
		problem = "--manual lands no code, so it takes no --summary or --message: say what was done with --reason"
	default:
		return nil
	}
	return fault.BadInput(errcode.Usage, "%s", problem).WithFix("notch done --help")
}

func recordSignOff(ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, reason string) error {
	s := tx.Snapshot
	if err := requireSignable(s, task); err != nil {
		return err
	}
	if err := requireNoWork(ctx, tx, state); err != nil {
		return err
	}
	// The last fetch may be old, so the remote decides whether another clone holds the task.
	tx.IgnoreSeenClaim(task.ID)
	head := flow.Hash(tx.Head.Commit)
	log := tx.NewLog(task.ID)
	return tx.Record(task.ID, flow.Event{
		Kind: flow.SignedOff, Reason: reason,
		Claim: &flow.Claim{
			Workflow: s.Workflow.Name, Definition: s.Workflow.Digest, Track: s.Track(task).Name,
			Home: tx.Head.Branch, Base: head,
		},
		Code:    &flow.Code{Snapshot: head, Head: head, Base: head},
		Landing: &flow.Landing{Onto: head, LogID: log.ID, Log: log.Name, Title: task.Title},
	})
}

// requireSignable refuses a sign-off before the task's declared dependencies are done. The plan's default order does
// not apply.
func requireSignable(s *store.Snapshot, task *plan.Task) error {
	if task.IsParent() {
		return policy.RefuseParent(s, task)
	}
	if err := policy.RequireSound(s); err != nil {
		return err
	}
	if wait, waiting := s.Schedule().Wait(task); waiting && wait.Kind == schedule.WaitDependency {
		return fault.Refused(errcode.NotReady, "task %s is not ready: %s", task.ID, policy.DescribeWait(wait)).
			WithFix("notch next")
	}
	return nil
}

// requireNoWork refuses to sign off a task whose worktree has changes, since the tick would suggest that they landed.
func requireNoWork(ctx context.Context, tx *store.Transaction, state flow.Task) error {
	s := tx.Snapshot
	tree, found := worktree.Of(s, plan.ID(state.ID))
	if !state.InFlight() || !found {
		return nil
	}
	head, err := tree.Head(ctx)
	if err != nil {
		return err
	}
	uncommitted, _, err := worktree.WorkLeftIn(ctx, s, tree, state)
	if err != nil || uncommitted == "" && s.Repo.Home.Commits().Contains(ctx, "HEAD", head.Commit) {
		return err
	}
	return fault.Refused(errcode.DirtyTree, "task %s has work in %s, and --manual lands no code. "+
		"To land it with no check, a person waives its gates. To sign off without it, release the task first, "+
		"which keeps the work", state.ID, tree.Root).WithFix("notch release %s --reason REASON", state.ID)
}
