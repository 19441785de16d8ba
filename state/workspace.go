package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/risky"
)

// workspace is a task in flight and the tree it is worked on in. What it does takes no lock, until it records.
type workspace struct {
	*ledger
	task     *plan.Task
	progress flow.Task

	tree     git.Checkout // home itself, for a task without a worktree
	homeHead git.Head
	head     git.Head
	base     git.OID // the commit of home that the task's change is made on
	isState  func(path string) bool
	scratch  []string // what setup made and nobody has edited
	handIn   string   // the input's file, if it lies in the tree
	pinned   func() (git.OID, error)
	camera   *git.Camera
	// bulk names what the last look left out for its size, so that git does not store it. storesBulk turns that off.
	bulk       []risky.Finding
	storesBulk bool
	// lastLook is the working files at the last look.
	lastLook
}

// lastLook is a snapshot, and how it differs from the base.
type lastLook struct {
	git.Snapshot
	work       []git.Change
	stateEdits []git.Change
	screened   bool // work holds no risky file
}

// inWorkspace runs a stage's command in the tree of a task in flight.
func (r *Repo) inWorkspace(ctx context.Context, id TaskID, input Input, command func(*workspace) (*Transition, error)) (*Transition, error) {
	return onPlan(r, func(l *ledger) (result *Transition, err error) {
		w, err := l.enter(id, input)
		if err == nil {
			defer w.close()
			result, err = command(w)
		}
		if err != nil {
			l.finishKilled(ctx, id, err)
		}
		return result, err
	})
}

// enter returns the workspace of a task in flight, which the caller closes.
func (l *ledger) enter(typed TaskID, input Input) (*workspace, error) {
	w := &workspace{ledger: l, tree: l.repo.home}
	err := l.repo.requireWriter()
	if err != nil {
		return nil, err
	}
	if w.homeHead, err = l.repo.homeHead(); err != nil {
		return nil, err
	}
	if w.task, w.progress, err = l.find(typed); err != nil {
		return nil, err
	}
	for _, require := range []func() error{
		l.requireEditable,
		func() error { return l.requireHome(w.progress, w.homeHead) },
		func() error { return l.requireWorkable(w.task) },
		w.requireActive,
		func() error { return l.requireGoAhead(w.progress.Workflow) },
		func() error { return l.requireApprovalFor(w.task) },
		w.findTree, w.survey, w.requireDocumentsKept,
		func() error { return w.leaveInputOut(input) },
		w.requireNoEdits,
	} {
		if err := require(); err != nil {
			w.close()
			return nil, err
		}
	}
	return w, nil
}

func (w *workspace) close() {
	if w.pinned != nil {
		_, _ = w.pinned()
	}
	if w.camera != nil {
		w.camera.Close()
	}
}

func (w *workspace) inWorktree() bool { return w.progress.Claim.Branch != "" }

func (w *workspace) requireActive() error {
	if w.progress.Status == flow.Done && !w.progress.Proves(w.task.Title) {
		return fault.New(fault.Refused, "not_started", "task %s has not been started: the journal under its ID is that of another task", w.task.ID).
			WithFix("notch start %s", w.task.ID)
	}
	if w.task.Mark == plan.Done && w.progress.Status == flow.Pending {
		return fault.New(fault.Refused, "not_started", "task %s was ticked without notch, and has never landed", w.task.ID).
			WithFix("notch start %s", w.task.ID)
	}
	if w.progress.Status == flow.NeedsHuman {
		return w.requireNoPerson(ErrorDetails{})
	}
	return w.progress.RequireActive()
}

// requireDocumentsKept refuses a task that changes an approved document in its worktree.
func (w *workspace) requireDocumentsKept() error {
	for _, name := range paths(w.work) {
		if w.progress.Workflow.Approval && w.inWorktree() && slices.Contains(w.documents(), name) {
			violation := invariant.ApprovedChanged(name)
			violation.Fix = w.restoreCommand(name)
			return refuseViolations("the task's worktree changes the design", []invariant.Violation{violation})
		}
	}
	return nil
}

func (w *workspace) findTree() error {
	if !w.inWorktree() {
		return nil
	}
	var found bool
	if w.tree, found = w.worktree(w.task.ID); !found {
		return fault.New(fault.Refused, "worktree_lost", "the worktree of task %s is missing from %s", w.task.ID, w.worktreePath(w.task.ID)).
			WithFix("notch start %s", w.task.ID)
	}
	if w.tree.RebaseCutOff() {
		return w.abandonRebase()
	}
	if w.tree.Operation() != "" {
		return w.unfinishedOperation()
	}
	w.tree.Freshen()
	return nil
}

// survey finds the task's commit and its base, and looks at the working files.
func (w *workspace) survey() (err error) {
	w.head = w.homeHead
	if w.inWorktree() {
		if w.head, err = w.tree.Head(); err != nil {
			return err
		}
		if branch := w.progress.Claim.Branch; w.head.Branch != branch {
			return fault.New(fault.Refused, "wrong_branch", "%s is not on %s, the branch of task %s. If your work is on the other one, merge it in", w.tree.Root, branch, w.task.ID).
				WithFix("git -C %s switch %s", shell.Quote(w.tree.Root), shell.Quote(branch))
		}
	}
	recorded := git.OID(w.progress.Claim.Base)
	frozenAt := w.head.Commit
	if w.inWorktree() {
		err = w.findBase(recorded)
		frozenAt = w.base
	} else if w.base = recorded; w.progress.Track.Judges || !w.tree.Has(recorded) {
		w.base = w.head.Commit
	}
	if err != nil {
		return err
	}
	scope, err := w.scope(w.tree, w.sites[w.task.ID], w.progress.Claim.Kept, frozenAt)
	if err != nil {
		return err
	}
	if w.handIn != "" {
		scope.Scratch = append(scope.Scratch, w.handIn)
	}
	scope.Withhold = w.withholdBulk
	w.close()
	if w.camera, err = w.tree.Camera(scope); err != nil {
		return err
	}
	w.isState, w.scratch, w.lastLook = scope.IsState, w.sites[w.task.ID].madeBySetup(w.tree.Root), lastLook{}
	return w.look()
}

// look takes a snapshot of the working files.
func (w *workspace) look() error {
	snapshot, err := w.camera.Whole()
	if err != nil {
		return err
	}
	if err := w.requireSeen(snapshot); err != nil {
		return err
	}
	changed := snapshot.Whole != w.Whole
	if changed {
		if err := w.compare(snapshot); err != nil {
			return err
		}
	}
	if len(w.bulk) > 0 && slices.ContainsFunc(w.work, func(c git.Change) bool { return c.Deleted }) {
		// What was withheld may be a tracked file that has moved, and only its content can tell.
		w.storesBulk = true
		return w.look()
	}
	if !changed {
		return nil
	}
	return w.requireDeclared()
}

// compare makes a snapshot the last look.
func (w *workspace) compare(snapshot git.Snapshot) (err error) {
	diff := meanwhile(func() ([]git.Change, error) { return w.tree.DiffStat(w.base, snapshot.Whole) })
	snapshot.Code = w.knownCode(snapshot.Whole)
	if snapshot.Code == "" {
		snapshot.Code, err = w.camera.Code()
	}
	if err != nil {
		return err
	}
	changes, err := diff()
	if err != nil {
		return err
	}
	w.lastLook = lastLook{Snapshot: snapshot}
	for _, change := range changes {
		if w.isState(change.Path) {
			w.stateEdits = append(w.stateEdits, change)
		} else {
			w.work = append(w.work, change)
		}
	}
	return nil
}

// knownCode returns the code of a whole tree that the journal has seen last, or "".
func (w *workspace) knownCode(whole git.OID) git.OID {
	if last := w.progress.LastChecked; last != nil && git.OID(last.Snapshot) == whole {
		return git.OID(last.Tree)
	}
	return ""
}

// code identifies the working files at the last look.
func (w *workspace) code() *flow.Code {
	return &flow.Code{Tree: flow.Hash(w.Code), Snapshot: flow.Hash(w.Whole), Head: flow.Hash(w.head.Commit), Base: flow.Hash(w.base), Files: len(w.work)}
}
