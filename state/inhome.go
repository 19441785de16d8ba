package state

import (
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// inHome returns the tasks in flight that change home's files. A judge only looks at them.
func (l *ledger) inHome() []plan.ID {
	return slices.DeleteFunc(slices.Clone(l.flying), func(id plan.ID) bool { return l.replayed[id].Claim.Branch != "" || l.replayed[id].Track.Judges })
}

func (l *ledger) homeOccupied() error {
	return fault.New(fault.Refused, "one_at_a_time", "without worktrees one task runs at a time, and %s of %s is in flight", l.holders(l.inHome()), l.Name).
		WithFix("%s", l.address("notch next"))
}

// occupyHome makes sure that every change from now on can count as the task's. It gives the claim
// the files that the caller keeps out of the task, and the base of earlier work that it takes up again.
func (tx *transaction) occupyHome(task *plan.Task, terms terms, claim *flow.Claim) error {
	judges := tx.track(task).Judges
	if judges && len(tx.inHome()) > 0 {
		claim.Kept = tx.replayed[tx.inHome()[0]].Claim.Kept
		return nil
	}
	for _, location := range tx.governed {
		if location == tx.Location {
			continue
		}
		// A plan that cannot be read is no reason to stop this one.
		if other, err := tx.repo.load(choice{Location: location, flag: location.File}); err == nil && len(other.inHome()) > 0 {
			return other.homeOccupied()
		}
	}
	if state := tx.replayed[task.ID]; state.SetAside != nil {
		now, err := tx.homeCode(state)
		if err != nil || now.Tree == state.SetAside.Tree {
			claim.Kept, claim.Base = state.Claim.Kept, state.Claim.Base
			return err
		}
	}
	dirty, err := tx.uncommittedCode(tx.head)
	if err != nil {
		return err
	}
	inputs, err := tx.inputsToCommit()
	if err != nil {
		return err
	}
	dirty = slices.DeleteFunc(dirty, func(name string) bool {
		return slices.Contains(inputs, name) || slices.Contains(tx.sites[task.ID].Own, name)
	})
	if len(dirty) == 0 {
		return nil
	}
	for _, name := range tx.rules() {
		if slices.Contains(dirty, name) {
			return fault.New(fault.Refused, "dirty_tree", "%s has uncommitted changes, which would count as task %s changing its own checks", name, task.ID).
				WithFix("git -C %s commit -m 'Change the checks' -- %s", shell.Quote(tx.repo.home.Root), shell.Pathspecs(name))
		}
	}
	if !terms.keepDirty && !slices.Equal(dirty, []string{terms.rubricFile}) {
		return fault.New(fault.Refused, "dirty_tree", "without worktrees every change until `done` is the task's, and these are uncommitted: %s. "+
			"Commit them, move them aside, or leave them out of the task with --keep-dirty", someOf(dirty)).WithFix("notch start %s --keep-dirty", task.ID)
	}
	tx.note("Left out of the task: %s.", someOf(dirty))
	claim.Kept = dirty
	return nil
}

// uncommittedCode lists home's uncommitted files, other than state and what setup made.
func (l *ledger) uncommittedCode(head git.Head) ([]string, error) {
	home := l.repo.home
	scope, err := l.scope(home, site{}, nil, head.Commit)
	if err != nil {
		return nil, err
	}
	hidden := meanwhile(func() ([]git.Change, error) { return changesIfHidden(home, scope) })
	dirty, err := uncommitted(home)
	if err != nil {
		return nil, err
	}
	changes, err := hidden()
	dirty = append(dirty, paths(changes)...)
	slices.Sort(dirty)
	return slices.DeleteFunc(slices.Compact(dirty), func(name string) bool { return scope.IsState(name) || l.sites[homeID].isScratch(home.Root, name) }), err
}

// changesIfHidden returns how the working files differ from the scope's base, where git's status may not show that.
func changesIfHidden(tree git.Checkout, scope git.Scope) ([]git.Change, error) {
	if hides, err := tree.HidesFiles(); err != nil || !hides {
		return nil, err
	}
	snapshot, err := takeSnapshot(tree, scope)
	if err != nil {
		return nil, err
	}
	return tree.Diff(scope.Base, snapshot.Whole)
}

// homeCode identifies the code that a task without a worktree has in home.
func (tx *transaction) homeCode(state flow.Task) (*flow.Code, error) {
	scope, err := tx.scope(tx.repo.home, tx.sites[plan.ID(state.ID)], state.Claim.Kept, tx.head.Commit)
	if err != nil {
		return nil, err
	}
	snapshot, err := takeSnapshot(tx.repo.home, scope)
	return &flow.Code{Tree: flow.Hash(snapshot.Code), Snapshot: flow.Hash(snapshot.Whole), Head: flow.Hash(tx.head.Commit), Base: state.Claim.Base}, err
}

func takeSnapshot(tree git.Checkout, scope git.Scope) (git.Snapshot, error) {
	camera, err := tree.Camera(scope)
	if err != nil {
		return git.Snapshot{}, err
	}
	defer camera.Close()
	snapshot, err := camera.Whole()
	if err == nil {
		snapshot.Code, err = camera.Code()
	}
	return snapshot, err
}

// requireNoEdits refuses a judge that has changed files. While another task works in home, the changes are that one's.
func (w *workspace) requireNoEdits() error {
	if !w.progress.Track.Judges || len(w.work) == 0 || len(w.inHome()) > 0 {
		return nil
	}
	return fault.New(fault.Refused, "judge_edited", "task %s only judges, and may change no file. These have changed: %s. Put them back, and report what is wrong instead",
		w.task.ID, someOf(paths(w.work))).WithFix("%s", w.repo.stashCommand(paths(w.work)))
}
