package drive

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// ClaimPlanStep keeps other clones from planning, or running the final gate, until the next Sync.
func (s *Session) ClaimPlanStep(ctx context.Context) (*reply.Reply, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*reply.Reply, error) {
		head, err := snapshot.Repo.HomeHead(ctx)
		if err != nil {
			return nil, err
		}
		unlock, err := snapshot.Repo.Lock(ctx, repo.ClaimsLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		_, _, err = remote.PushClaim(ctx, snapshot, claims.PlanStepID, head.Branch, "")
		return &reply.Reply{}, err
	})
}

// Escalate sets a task in flight aside for a person.
func (s *Session) Escalate(ctx context.Context, id reply.TaskID, reason string) (*reply.Transition, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*reply.Transition, error) {
		request := transition.ReasonRequest{Task: id, Reason: withoutLocalPaths(reason, snapshot.Repo.Home)}
		record := func(tx *store.Transaction, task *plan.Task, _ flow.Task) error {
			return tx.Record(task.ID, flow.Event{Kind: flow.Escalated, Reason: request.Reason})
		}
		after, moved, err := transition.Move(ctx, snapshot, "escalate", request, record)
		if err != nil {
			return nil, err
		}
		return describe.Transition(after, moved), nil
	})
}

// withoutLocalPaths makes the paths in a text relative to home, since the text is committed and read in other clones.
func withoutLocalPaths(text string, home git.Checkout) string {
	const separator = string(filepath.Separator)
	gitDir, _ := disk.Within(home.Root, home.CommonDir)
	return strings.NewReplacer(home.CommonDir+separator, gitDir+"/", home.Root+separator, "").Replace(text)
}

// Settle continues the stopped rebase in a task's worktree, once an agent has resolved its conflicts. The agent's
// sandbox may not allow it to do that itself.
func (s *Session) Settle(ctx context.Context, id reply.TaskID) (*reply.Transition, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*reply.Transition, error) {
		task, _, err := snapshot.Find(id)
		if err != nil {
			return nil, err
		}
		tree, found := worktree.Of(snapshot, task.ID)
		if !found || tree.Operation(ctx) != git.Rebase {
			return describe.Transition(snapshot, task.ID), nil
		}
		head, err := snapshot.Repo.HomeHead(ctx)
		if err != nil {
			return nil, err
		}
		if err := rebase.Continue(ctx, tree); err != nil && tree.Operation(ctx) == git.Rebase {
			w := &workspace.Workspace{Snapshot: snapshot, Task: task, Tree: tree, HomeHead: head}
			return nil, w.RefuseUnfinished(ctx)
		}
		return describe.Transition(snapshot, task.ID), nil
	})
}
