package drive

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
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

// Session is the hold of one `notch run` on a plan, and what it needs to start agents. It is safe for concurrent use.
type Session struct {
	reply.Reply
	// Options name this plan from home, whatever else opens or closes meanwhile.
	Options repo.Options
	// Folder is the absolute path of the plan's.
	Folder   string
	Workflow string
	// Roles holds those that agents play in the workflow. One that depends on the task has {role} or {domain}.
	Roles []string
	// Agents is notch.toml's command for each role, and for "default".
	Agents map[string]string
	// SideBySide is true where each task has a tree of its own.
	SideBySide bool
	// Shared is true where other clones work on the plan too.
	Shared bool
	// Env is this process's environment, less git's own variables. Private is a folder that no commit can take.
	Env     []string
	Private string

	ticked []plan.ID // before the shift began
	// archives returns the archived plans of this one's name.
	archives func() []plan.Location
	archived []plan.Location // before the shift began
	unlock   func()
}

// Begin takes the plan for one run, until End. A second on this machine is refused.
func Begin(ctx context.Context, r *repo.Repo) (*Session, error) {
	return store.OnPlan(r, func(current *store.Snapshot) (*Session, error) {
		actor, err := r.Actor(ctx)
		if err != nil {
			return nil, err
		}
		s := &Session{
			Options: repo.Options{Dir: r.Home.Root, Plan: r.Path(current.File), Actor: actor}, Workflow: current.Workflow.Name, Roles: current.Workflow.Roles(), Agents: current.Settings.Agents,
			Folder: r.Path(current.Beside(".")), Shared: current.Shared(), SideBySide: current.UsesWorktrees(), Env: git.Environ(), Private: r.Private("agents", current.Local.Key), ticked: ticks(current),
		}
		if named, err := repo.Open(repo.Options{Dir: r.Home.Root, Plan: current.Name}); err == nil {
			if same, err := store.Choose(named); err == nil && same.File == current.File {
				s.Options.Plan = current.Name
			}
		}
		s.archives = func() []plan.Location {
			all, _ := r.WithArchives(nil)
			return slices.DeleteFunc(all, func(other plan.Location) bool { return !strings.HasSuffix("-"+other.Name, "-"+current.Name) })
		}
		s.Plan, s.archived = current.Name, s.archives()
		unlock, taken, err := r.TryLock(current.Local.RunLock())
		if err != nil {
			return nil, err
		}
		if !taken {
			return nil, fault.Busy(errcode.Claimed, "another `notch run` is working on %s", current.Name).
				WithFix("notch watch")
		}
		s.unlock = unlock
		return s, nil
	})
}

// ClaimPlanStep keeps other clones from planning, or running the final gate, until the next Sync.
func (s *Session) ClaimPlanStep(ctx context.Context) (*reply.Reply, error) {
	return onSession(s, func(current *store.Snapshot) (*reply.Reply, error) {
		head, err := current.Repo.HomeHead(ctx)
		if err != nil {
			return nil, err
		}
		unlock, err := current.Repo.Lock(ctx, repo.ClaimsLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		_, _, err = remote.PushClaim(ctx, current, claims.PlanStepID, head.Branch, "")
		return &reply.Reply{}, err
	})
}

// ArchivedAs returns the plan's file if it has been archived since the shift began, as by another clone, and otherwise "".
func (s *Session) ArchivedAs() string {
	for _, location := range s.archives() {
		if !slices.Contains(s.archived, location) {
			return location.File
		}
	}
	return ""
}

// End lets the plan go.
func (s *Session) End() { s.unlock() }

// onSession runs a command on the plan as it stands now, with notes of its own.
func onSession[R reply.Result](s *Session, command func(*store.Snapshot) (R, error)) (R, error) {
	repo, err := repo.Open(s.Options)
	if err != nil {
		var none R
		return none, err
	}
	return store.OnPlan(repo, command)
}

// Escalate sets a task in flight aside for a person.
func (s *Session) Escalate(ctx context.Context, id reply.TaskID, reason string) (*reply.Transition, error) {
	return onSession(s, func(current *store.Snapshot) (*reply.Transition, error) {
		// The reason is committed, and this machine's folders mean nothing in another clone.
		const separator = string(filepath.Separator)
		gitDir, _ := disk.Within(current.Repo.Home.Root, current.Repo.Home.CommonDir)
		reason := strings.NewReplacer(current.Repo.Home.CommonDir+separator, gitDir+"/", current.Repo.Home.Root+separator, "").Replace(reason)
		current, moved, err := transition.Move(ctx, current, "escalate", transition.ReasonRequest{Task: id, Reason: reason}, func(tx *store.Transaction, task *plan.Task, _ flow.Task) error {
			return tx.Record(task.ID, flow.Event{Kind: flow.Escalated, Reason: reason})
		})
		if err != nil {
			return nil, err
		}
		return describe.Transition(current, moved), nil
	})
}

// ClearFalseTicksResult holds the tasks whose boxes were cleared.
type ClearFalseTicksResult struct {
	reply.Reply
	Tasks []reply.TaskID
}

// ClearFalseTicks opens each box that has been ticked since the shift began, with no proof and no adoption.
func (s *Session) ClearFalseTicks(ctx context.Context) (*ClearFalseTicksResult, error) {
	return onSession(s, func(current *store.Snapshot) (*ClearFalseTicksResult, error) {
		result := &ClearFalseTicksResult{}
		if found, err := falseTicks(current, s.ticked); err != nil || len(found) == 0 {
			return result, err
		}
		_, err := transition.Run(ctx, current, func(tx *store.Transaction) error {
			found, err := falseTicks(tx.Snapshot, s.ticked)
			if err != nil {
				return err
			}
			for _, id := range found {
				if err := tx.Edit(tx.Snapshot.Plan.SetMark(id, plan.Pending)); err != nil {
					return err
				}
				result.Tasks = append(result.Tasks, reply.TaskID(id))
			}
			return tx.CommitAs(ctx, "untick %s %s", tx.Snapshot.Name, prose.SomeOf(found))
		})
		return result, err
	})
}

func ticks(s *store.Snapshot) []plan.ID {
	var ticked []plan.ID
	for _, task := range s.Plan.Tasks {
		if task.Mark == plan.Done && !task.IsParent() {
			ticked = append(ticked, task.ID)
		}
	}
	slices.Sort(ticked)
	return ticked
}

func falseTicks(s *store.Snapshot, before []plan.ID) ([]plan.ID, error) {
	var found []plan.ID
	for _, id := range ticks(s) {
		if _, old := slices.BinarySearch(before, id); old {
			continue
		}
		state, err := s.TaskState(id)
		if err != nil {
			return nil, err
		}
		if !store.Proves(s.Plan, state, s.Plan.Task(id)) && !s.PlanState.Adopted(state) {
			found = append(found, id)
		}
	}
	return found, nil
}

// Settle goes on with the rebase that waits in a task's worktree, once an agent has settled its conflicts.
// An agent's sandbox may not let it do so itself.
func (s *Session) Settle(ctx context.Context, id reply.TaskID) (*reply.Transition, error) {
	return onSession(s, func(current *store.Snapshot) (*reply.Transition, error) {
		task, _, err := current.Find(id)
		if err != nil {
			return nil, err
		}
		w := &workspace.Workspace{Snapshot: current, Task: task}
		var found bool
		if w.Tree, found = worktree.Of(current, task.ID); !found || w.Tree.Operation(ctx) != git.Rebase {
			return describe.Transition(current, task.ID), nil
		}
		if w.HomeHead, err = current.Repo.HomeHead(ctx); err != nil {
			return nil, err
		}
		if rebase.Continue(ctx, w.Tree) != nil && w.Tree.Operation(ctx) == git.Rebase {
			return nil, w.UnfinishedOperation(ctx)
		}
		return describe.Transition(current, task.ID), nil
	})
}
