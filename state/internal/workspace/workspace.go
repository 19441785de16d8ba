package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/risky"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/worktree"
)

// Workspace is a task in flight and the tree it is worked on in. What it does takes no lock, until it records.
type Workspace struct {
	Snapshot *store.Snapshot
	Task     *plan.Task
	State    flow.Task

	Tree        git.Checkout // home itself, for a task without a worktree
	HomeHead    git.Head
	Head        git.Head
	Base        git.OID // the commit of home that the task's change is made on
	IsState     func(path string) bool
	Scratch     []string // what setup made and nobody has edited
	submission  string   // the input's file, if it lies in the tree
	pinned      func() (git.OID, error)
	snapshotter *snapshots.Snapshotter
	// bulk names what the last look left out for its size, so that git does not store it. storesBulk turns that off.
	bulk       []risky.Finding
	storesBulk bool
	// lastLook is the working files at the last look.
	workingFiles
}

// workingFiles is a snapshot, and how it differs from the base.
type workingFiles struct {
	snapshots.Snapshot
	Changes    []git.Change
	StateEdits []git.Change
	screened   bool // work holds no risky file
}

// Run runs a stage's command in the tree of a task in flight.
func Run(ctx context.Context, r *repo.Repo, id reply.TaskID, input submission.Input, command func(*Workspace) (*reply.Transition, error)) (*reply.Transition, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (result *reply.Transition, err error) {
		w, err := Enter(ctx, s, id, input)
		if err == nil {
			defer w.Close()
			result, err = command(w)
		}
		if err != nil {
			finishKilled(ctx, s, id, err)
		}
		return result, err
	})
}

// Enter returns the workspace of a task in flight, which the caller closes.
func Enter(ctx context.Context, s *store.Snapshot, typed reply.TaskID, input submission.Input) (*Workspace, error) {
	w := &Workspace{Snapshot: s, Tree: s.Repo.Home}
	err := s.Repo.RequireWriter(ctx)
	if err != nil {
		return nil, err
	}
	if w.HomeHead, err = s.Repo.HomeHead(ctx); err != nil {
		return nil, err
	}
	if w.Task, w.State, err = s.Find(typed); err != nil {
		return nil, err
	}
	for _, require := range []func() error{
		func() error { return s.RequireEditable(ctx) },
		func() error { return s.RequireHome(ctx, w.State, w.HomeHead) },
		func() error { return policy.RequireWorkable(s, w.Task) },
		w.requireActive,
		func() error { return policy.RequireGoAhead(s, w.State.Workflow) },
		func() error { return policy.RequireApprovalFor(s, w.Task) },
		func() error { return w.findTree(ctx) }, func() error { return w.Inspect(ctx) }, w.requireDocumentsKept,
		func() error { return w.leaveInputOut(ctx, input) },
		w.requireNoEdits,
	} {
		if err := require(); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, nil
}

func (w *Workspace) Close() {
	if w.pinned != nil {
		_, _ = w.pinned()
	}
	if w.snapshotter != nil {
		w.snapshotter.Close()
	}
}

func (w *Workspace) InWorktree() bool { return w.State.Claim.Branch != "" }

func (w *Workspace) requireActive() error {
	if w.State.Status == flow.Done && !w.State.Proves(w.Task.Title) {
		return fault.Refused(errcode.NotStarted, "task %s has not been started: the journal under its ID is that of another task", w.Task.ID).
			WithFix("notch start %s", w.Task.ID)
	}
	if w.Task.Mark == plan.Done && w.State.Status == flow.Pending {
		return fault.Refused(errcode.NotStarted, "task %s was ticked without notch, and has never landed", w.Task.ID).
			WithFix("notch start %s", w.Task.ID)
	}
	if w.State.Status == flow.NeedsHuman {
		return w.RequireNoPerson(reply.ErrorDetails{})
	}
	return w.State.RequireActive()
}

// requireDocumentsKept refuses a task that changes an approved document in its worktree.
func (w *Workspace) requireDocumentsKept() error {
	for _, name := range git.Paths(w.Changes) {
		if w.State.Workflow.Approval && w.InWorktree() && slices.Contains(w.Snapshot.Documents(), name) {
			violation := invariant.ApprovedChanged(name)
			violation.Fix = w.restoreCommand(name)
			return reply.RefuseViolations("the task's worktree changes the design", []invariant.Violation{violation})
		}
	}
	return nil
}

func (w *Workspace) findTree(ctx context.Context) error {
	if !w.InWorktree() {
		return nil
	}
	var found bool
	if w.Tree, found = worktree.Of(w.Snapshot, w.Task.ID); !found {
		return fault.Refused(errcode.WorktreeLost, "the worktree of task %s is missing from %s", w.Task.ID, worktree.PathOf(w.Snapshot, w.Task.ID)).
			WithFix("notch start %s", w.Task.ID)
	}
	if rebase.WasCutOff(ctx, w.Tree) {
		return w.abandonRebase(ctx)
	}
	if w.Tree.Operation(ctx) != "" {
		return w.UnfinishedOperation(ctx)
	}
	worktrees.Freshen(ctx, w.Tree)
	return nil
}

// Inspect finds the task's commit and its base, and looks at the working files.
func (w *Workspace) Inspect(ctx context.Context) (err error) {
	w.Head = w.HomeHead
	if w.InWorktree() {
		if w.Head, err = w.Tree.Head(ctx); err != nil {
			return err
		}
		if branch := w.State.Claim.Branch; w.Head.Branch != branch {
			return fault.Refused(errcode.WrongBranch, "%s is not on %s, the branch of task %s. If your work is on the other one, merge it in", w.Tree.Root, branch, w.Task.ID).
				WithFix("git -C %s switch %s", shell.Quote(w.Tree.Root), shell.Quote(branch))
		}
	}
	recorded := git.OID(w.State.Claim.Base)
	frozenAt := w.Head.Commit
	if w.InWorktree() {
		err = w.findBase(ctx, recorded)
		frozenAt = w.Base
	} else if w.Base = recorded; w.State.Track.Judges || !w.Tree.Refs().Has(ctx, recorded) {
		w.Base = w.Head.Commit
	}
	if err != nil {
		return err
	}
	scope, err := worktree.SnapshotScope(w.Snapshot, w.Tree, w.Snapshot.Local.Tasks[w.Task.ID], w.State.Claim.Kept, frozenAt)
	if err != nil {
		return err
	}
	if w.submission != "" {
		scope.Scratch = append(scope.Scratch, w.submission)
	}
	scope.Withhold = func(untracked []string) map[string]bool { return w.withholdBulk(ctx, untracked) }
	w.Close()
	if w.snapshotter, err = snapshots.New(ctx, w.Tree, scope); err != nil {
		return err
	}
	w.IsState, w.Scratch, w.workingFiles = scope.IsState, w.Snapshot.Local.Tasks[w.Task.ID].MadeBySetup(w.Tree.Root), workingFiles{}
	return w.TakeSnapshot(ctx)
}

// TakeSnapshot takes a snapshot of the working files.
func (w *Workspace) TakeSnapshot(ctx context.Context) error {
	snapshot, err := w.snapshotter.Whole(ctx)
	if err != nil {
		return err
	}
	if err := w.requireSeen(snapshot); err != nil {
		return err
	}
	changed := snapshot.Whole != w.Whole
	if changed {
		if err := w.compare(ctx, snapshot); err != nil {
			return err
		}
	}
	if len(w.bulk) > 0 && slices.ContainsFunc(w.Changes, func(c git.Change) bool { return c.Deleted }) {
		// What was withheld may be a tracked file that has moved, and only its content can tell.
		w.storesBulk = true
		return w.TakeSnapshot(ctx)
	}
	if !changed {
		return nil
	}
	return w.requireDeclared(ctx)
}

// compare makes a snapshot the last look.
func (w *Workspace) compare(ctx context.Context, snapshot snapshots.Snapshot) (err error) {
	diff := background.Start(func() ([]git.Change, error) { return w.Tree.Trees().DiffStat(ctx, w.Base, snapshot.Whole) })
	snapshot.Code = w.KnownCode(snapshot.Whole)
	if snapshot.Code == "" {
		snapshot.Code, err = w.snapshotter.Code(ctx)
	}
	if err != nil {
		return err
	}
	changes, err := diff()
	if err != nil {
		return err
	}
	w.workingFiles = workingFiles{Snapshot: snapshot}
	for _, change := range changes {
		if w.IsState(change.Path) {
			w.StateEdits = append(w.StateEdits, change)
		} else {
			w.Changes = append(w.Changes, change)
		}
	}
	return nil
}

// KnownCode returns the code of a whole tree that the journal has seen last, or "".
func (w *Workspace) KnownCode(whole git.OID) git.OID {
	if last := w.State.LastChecked; last != nil && git.OID(last.Snapshot) == whole {
		return git.OID(last.Tree)
	}
	return ""
}

// CodeIdentity identifies the working files at the last look.
func (w *Workspace) CodeIdentity() *flow.Code {
	return &flow.Code{Tree: flow.Hash(w.Code), Snapshot: flow.Hash(w.Whole), Head: flow.Hash(w.Head.Commit), Base: flow.Hash(w.Base), Files: len(w.Changes)}
}

// findBase finds the base of a task with a worktree, and notes it there.
func (w *Workspace) findBase(ctx context.Context, recorded git.OID) (err error) {
	noted := worktree.NotedBase(w.Tree)
	w.Base, err = worktree.ForkPoint(ctx, w.Tree, w.Head, w.HomeHead, recorded, noted)
	if err != nil || w.Base == noted {
		return err
	}
	return disk.WriteNote(worktree.BasePath(w.Tree), w.Base)
}

// requireNoEdits refuses a judge that has changed files. While another task works in home, the changes are that one's.
func (w *Workspace) requireNoEdits() error {
	if !w.State.Track.Judges || len(w.Changes) == 0 || len(w.Snapshot.InHome()) > 0 {
		return nil
	}
	return fault.Refused(errcode.JudgeEdited, "task %s only judges, and may change no file. These have changed: %s. Put them back, and report what is wrong instead",
		w.Task.ID, prose.SomeOf(git.Paths(w.Changes))).WithFix("%s", w.Snapshot.Repo.StashCommand(git.Paths(w.Changes)))
}
