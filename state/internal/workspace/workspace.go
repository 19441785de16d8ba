// Package workspace owns a task in flight together with the tree in which it is worked on. It finds the tree, takes
// snapshots of its files, refuses what may not be committed, and records events about those files.
package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/risky"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// Workspace is a task in flight and the tree it is worked on in. It takes no lock until it records.
type Workspace struct {
	Snapshot *store.Snapshot
	Task     *plan.Task
	State    flow.Task

	Tree     git.Checkout // home itself, for a task without a worktree
	HomeHead git.Head
	Head     git.Head
	Base     git.OID // the commit of home that the task's change is made on
	Files    Files
	IsState  func(path string) bool
	Scratch  []string // what setup made and nobody has edited

	inputFile   string // the file that holds the command's input, if it lies in the tree
	pinned      func() (git.OID, error)
	snapshotter *snapshots.Snapshotter
	// bulk names what the last snapshot left out for its size, so that git does not store it.
	// storesBulk turns that off.
	bulk       []risky.Finding
	storesBulk bool
	// landedWith names the landed tasks whose work includes some of the same commits as this task's.
	landedWith []string
}

// RunOn runs a stage's command in the tree of a task in flight.
func RunOn(
	ctx context.Context, s *store.Snapshot, id reply.TaskID, input submission.Input,
	command func(*Workspace) (*reply.Transition, error),
) (*reply.Transition, error) {
	w, err := Enter(ctx, s, id, input)
	if err != nil {
		finishKilled(ctx, s, id, err)
		return nil, err
	}
	defer w.Close()
	result, err := command(w)
	if err != nil {
		finishKilled(ctx, s, id, err)
	}
	return result, err
}

// Enter returns the workspace of a task in flight, which the caller closes.
func Enter(ctx context.Context, s *store.Snapshot, typed reply.TaskID, input submission.Input) (*Workspace, error) {
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return nil, err
	}
	homeHead, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	task, state, err := s.Find(typed)
	if err != nil {
		return nil, err
	}
	if err := s.RequireEditable(ctx); err != nil {
		return nil, err
	}
	s, err = transition.Follow(ctx, s, state, homeHead)
	if err != nil {
		return nil, err
	}
	task, state, err = s.Find(reply.TaskID(task.ID))
	if err != nil {
		return nil, err
	}
	w := &Workspace{Snapshot: s, Task: task, State: state, Tree: s.Repo.Home, HomeHead: homeHead}
	if err := w.requireWorkable(); err != nil {
		return nil, err
	}
	if err := w.open(ctx, input); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close waits for the pin, and removes the private index.
func (w *Workspace) Close() {
	if w.pinned != nil {
		_, _ = w.pinned()
	}
	if w.snapshotter != nil {
		w.snapshotter.Close()
	}
}

// InWorktree reports whether the task has a worktree, and does not work in home.
func (w *Workspace) InWorktree() bool { return w.State.Claim.Branch != "" }

// hasCommits reports whether the task has a branch with commits of its own.
func (w *Workspace) hasCommits() bool { return w.InWorktree() && w.Head.Commit != w.Base }

// Local returns what this machine knows of the task.
func (w *Workspace) Local() local.State { return w.Snapshot.Local.Tasks[w.Task.ID] }

// requireWorkable makes the refusals that need none of the task's files.
func (w *Workspace) requireWorkable() error {
	s := w.Snapshot
	if err := policy.RequireWorkable(s, w.Task); err != nil {
		return err
	}
	if err := w.requireActive(); err != nil {
		return err
	}
	if err := policy.RequireGoAhead(s, w.State.Workflow); err != nil {
		return err
	}
	return policy.RequireApprovalFor(s, w.Task)
}

func (w *Workspace) requireActive() error {
	var why string
	switch {
	case w.State.Status == flow.Pending && w.State.Own != nil:
		why = "has not been started: the journal under its ID is that of another task"
	case w.Task.Mark == plan.Done && w.State.Status == flow.Pending:
		why = "was ticked without notch, and has never landed"
	case slices.Contains(w.Snapshot.ClaimedElsewhere, w.Task.ID):
		return w.Snapshot.RefuseClaimedElsewhere(w.Task.ID)
	case w.State.Status == flow.NeedsHuman:
		return w.RequireNoPerson(reply.ErrorDetails{})
	default:
		return w.State.RequireActive()
	}
	return fault.Refused(errcode.NotStarted, "task %s %s", w.Task.ID, why).WithFix("notch start %s", w.Task.ID)
}

// open finds the task's tree and takes the first snapshot of its files.
func (w *Workspace) open(ctx context.Context, input submission.Input) error {
	if err := worktree.TakeBackLoan(ctx, w.Snapshot, w.Task.ID); err != nil {
		return err
	}
	if err := w.findTree(ctx); err != nil {
		return err
	}
	if err := w.Inspect(ctx); err != nil {
		return err
	}
	if err := w.requireDocumentsKept(); err != nil {
		return err
	}
	if err := w.leaveInputOut(ctx, input); err != nil {
		return err
	}
	return w.requireNoEdits()
}

func (w *Workspace) findTree(ctx context.Context) error {
	if !w.InWorktree() {
		return nil
	}
	id := w.Task.ID
	tree, found := worktree.Of(w.Snapshot, id)
	if !found {
		return fault.Refused(errcode.WorktreeLost, "the worktree of task %s is missing from %s",
			id, worktree.PathOf(w.Snapshot, id)).WithFix("notch start %s", id)
	}
	w.Tree = tree
	if rebase.WasCutOff(ctx, tree) {
		return w.abandonRebase(ctx)
	}
	if tree.Operation(ctx) != "" {
		return w.finishOperation(ctx)
	}
	worktrees.RefreshIndex(ctx, tree)
	return nil
}

// requireDocumentsKept refuses a task that changes an approved document in its worktree.
func (w *Workspace) requireDocumentsKept() error {
	if !w.State.Workflow.Approval || !w.InWorktree() {
		return nil
	}
	for _, name := range w.Files.Paths() {
		if slices.Contains(w.Snapshot.Documents(), name) {
			violation := invariant.ApprovedChanged(name)
			violation.Fix = w.restoreCommand(name)
			return reply.RefuseViolations("the task's worktree changes the design", []invariant.Violation{violation})
		}
	}
	return nil
}

// requireNoEdits refuses a judging task that has changed files. If another task is working in home, the changes are
// taken to be that task's.
func (w *Workspace) requireNoEdits() error {
	if !w.State.Track.ChangesNoCode() || len(w.Files.Changes) == 0 || len(w.Snapshot.InHome()) > 0 {
		return nil
	}
	changed := w.Files.Paths()
	return fault.Refused(errcode.JudgeEdited, "task %s only judges, and may change no file. These have changed: %s. "+
		"Put them back, and report what is wrong instead", w.Task.ID, prose.SomeOf(changed)).
		WithFix("%s", w.Snapshot.Repo.StashCommand(changed))
}
