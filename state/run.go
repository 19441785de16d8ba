package state

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Shift is the hold of one `notch run` on a plan, and what it needs to start agents. It is safe for concurrent use.
type Shift struct {
	Reply
	// Options name this plan from home, whatever else opens or closes meanwhile.
	Options Options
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

// BeginShift takes the plan for one run, until End. A second on this machine is refused.
func (r *Repo) BeginShift() (*Shift, error) {
	return onPlan(r, func(l *ledger) (*Shift, error) {
		actor, err := r.actor()
		if err != nil {
			return nil, err
		}
		s := &Shift{
			Options: Options{Dir: r.home.Root, Plan: r.path(l.File), Actor: actor}, Workflow: l.workflow.Name, Roles: l.workflow.Roles(), Agents: l.settings.Agents,
			Folder: r.path(l.beside(".")), Shared: l.shared(), SideBySide: l.usesWorktrees(), Env: git.Environ(), Private: r.private("agents", l.key()), ticked: l.ticks(),
		}
		if named, err := Open(Options{Dir: r.home.Root, Plan: l.Name}); err == nil {
			if same, err := named.choose(); err == nil && same.File == l.File {
				s.Options.Plan = l.Name
			}
		}
		s.archives = func() []plan.Location {
			all, _ := r.withArchives(nil)
			return slices.DeleteFunc(all, func(other plan.Location) bool { return !strings.HasSuffix("-"+other.Name, "-"+l.Name) })
		}
		s.Plan, s.archived = l.Name, s.archives()
		unlock, taken, err := r.tryLock(l.runLock())
		if err != nil {
			return nil, err
		}
		if !taken {
			return nil, fault.New(fault.Busy, "claimed", "another `notch run` is working on %s", l.Name).
				WithFix("notch watch")
		}
		s.unlock = unlock
		return s, nil
	})
}

// dutyID is claimed, as a task's ID is, for work on the whole plan.
const dutyID plan.ID = "_plan"

// ClaimDuty keeps other clones from planning, or running the final gate, until the next Sync.
func (s *Shift) ClaimDuty(ctx context.Context) (*Reply, error) {
	return onShift(s, func(l *ledger) (*Reply, error) {
		head, err := l.repo.homeHead()
		if err != nil {
			return nil, err
		}
		unlock, err := l.repo.lock(ctx, claimsLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		_, _, err = l.pushClaim(ctx, dutyID, head.Branch, "")
		return &Reply{}, err
	})
}

// ArchivedAs returns the plan's file if it has been archived since the shift began, as by another clone, and otherwise "".
func (s *Shift) ArchivedAs() string {
	for _, location := range s.archives() {
		if !slices.Contains(s.archived, location) {
			return location.File
		}
	}
	return ""
}

// End lets the plan go.
func (s *Shift) End() { s.unlock() }

// onShift runs a command on the plan as it stands now, with notes of its own.
func onShift[R Result](s *Shift, command func(*ledger) (R, error)) (R, error) {
	repo, err := Open(s.Options)
	if err != nil {
		var none R
		return none, err
	}
	return onPlan(repo, command)
}

// Escalate sets a task in flight aside for a person.
func (s *Shift) Escalate(ctx context.Context, id TaskID, reason string) (*Transition, error) {
	return onShift(s, func(l *ledger) (*Transition, error) {
		// The reason is committed, and this machine's folders mean nothing in another clone.
		const separator = string(filepath.Separator)
		gitDir, _ := within(l.repo.home.Root, l.repo.home.CommonDir)
		reason := strings.NewReplacer(l.repo.home.CommonDir+separator, gitDir+"/", l.repo.home.Root+separator, "").Replace(reason)
		l, moved, err := l.move(ctx, "escalate", ReasonRequest{Task: id, Reason: reason}, func(tx *transaction, task *plan.Task, _ flow.Task) error {
			return tx.record(task.ID, flow.Event{Kind: flow.Escalated, Reason: reason})
		})
		if err != nil {
			return nil, err
		}
		return l.transition(moved), nil
	})
}

// ClearFalseTicksResult holds the tasks whose boxes were cleared.
type ClearFalseTicksResult struct {
	Reply
	Tasks []TaskID
}

// ClearFalseTicks opens each box that has been ticked since the shift began, with no proof and no adoption.
func (s *Shift) ClearFalseTicks(ctx context.Context) (*ClearFalseTicksResult, error) {
	return onShift(s, func(l *ledger) (*ClearFalseTicksResult, error) {
		result := &ClearFalseTicksResult{}
		if found, err := l.falseTicks(s.ticked); err != nil || len(found) == 0 {
			return result, err
		}
		_, err := l.transact(ctx, func(tx *transaction) error {
			found, err := tx.falseTicks(s.ticked)
			if err != nil {
				return err
			}
			for _, id := range found {
				if err := tx.edit(tx.plan.SetMark(id, plan.Pending)); err != nil {
					return err
				}
				result.Tasks = append(result.Tasks, TaskID(id))
			}
			return tx.commitAs("untick %s %s", tx.Name, someOf(found))
		})
		return result, err
	})
}

func (l *ledger) ticks() []plan.ID {
	var ticked []plan.ID
	for _, task := range l.plan.Tasks {
		if task.Mark == plan.Done && !task.IsParent() {
			ticked = append(ticked, task.ID)
		}
	}
	slices.Sort(ticked)
	return ticked
}

func (l *ledger) falseTicks(before []plan.ID) ([]plan.ID, error) {
	var found []plan.ID
	for _, id := range l.ticks() {
		if _, old := slices.BinarySearch(before, id); old {
			continue
		}
		state, err := l.state(id)
		if err != nil {
			return nil, err
		}
		if !l.proves(state, l.plan.Task(id)) && !l.course.Adopted(state) {
			found = append(found, id)
		}
	}
	return found, nil
}

// Settle goes on with the rebase that waits in a task's worktree, once an agent has settled its conflicts.
// An agent's sandbox may not let it do so itself.
func (s *Shift) Settle(id TaskID) (*Transition, error) {
	return onShift(s, func(l *ledger) (*Transition, error) {
		task, _, err := l.find(id)
		if err != nil {
			return nil, err
		}
		w := &workspace{ledger: l, task: task}
		var found bool
		if w.tree, found = l.worktree(task.ID); !found || w.tree.Operation() != git.Rebase {
			return l.transition(task.ID), nil
		}
		if w.homeHead, err = l.repo.homeHead(); err != nil {
			return nil, err
		}
		if w.tree.ContinueRebase() != nil && w.tree.Operation() == git.Rebase {
			return nil, w.unfinishedOperation()
		}
		return l.transition(task.ID), nil
	})
}
