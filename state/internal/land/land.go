package land

import (
	"context"
	"errors"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// landing is one try at bringing a task's checked code into home, under the landing lock.
// Until its last step, no branch of the user's moves and no tracked file of home changes.
type landing struct {
	w       *workspace.Workspace
	request DoneRequest
	// log and time are fixed beforehand, so that the hooks see the same files that land.
	log  flow.Log
	time time.Time
	// verified is the code that had passed its gate when the landing began. A recheck replaces the evidence.
	verified flow.Code
	// passed is what the hooks have accepted.
	passed accepted
	// companions are the other tasks that have the same change, and so land in the same commit.
	companions []*landing
}

// land returns the plan with the task landed, and the task's commit.
func land(ctx context.Context, s *store.Snapshot, request DoneRequest) (*store.Snapshot, git.OID, error) {
	w, err := workspace.Enter(ctx, s, request.Task, submission.Input{})
	if err != nil {
		return nil, "", err
	}
	defer w.Close()
	l := &landing{w: w, request: request}
	if w.State.Evidence != nil {
		l.verified = w.State.Evidence.Code
	}
	defer l.closeCompanions()
	if err := l.enterCompanions(ctx); err != nil {
		return nil, "", err
	}
	for _, each := range l.all() {
		if err := each.begin(ctx); err != nil {
			return nil, "", err
		}
	}
	for _, each := range l.all() {
		if err := each.check(ctx); err != nil {
			return nil, "", err
		}
	}
	hooks, err := s.Repo.Home.Config().Hooks(ctx)
	if err != nil {
		return nil, "", err
	}
	if err := l.passHooks(ctx, hooks); err != nil {
		return nil, "", err
	}
	commit, err := l.commit(ctx)
	if err != nil {
		return nil, "", err
	}
	if w.InWorktree() {
		worktree.MoveSubmodules(ctx, w.Snapshot, w.Base, commit, w.Tree)
	}
	noteUnpushed(ctx, w)
	hooks.AfterCommit(ctx, s.Repo.Home)
	return w.Snapshot, commit, nil
}

// begin makes the refusals that need no hook or check, so that those do not run in vain.
func (l *landing) begin(ctx context.Context) error {
	w := l.w
	if err := w.RequireUnchanged(ctx, l.request.Stage, workflow.Land); err != nil {
		return err
	}
	if err := work.RequireSameRules(w, reply.ErrorDetails{}); err != nil {
		return err
	}
	if w.State.Logged != nil && l.request.Summary != "" {
		if err := work.AddSummary(ctx, w, l.request.Summary); err != nil {
			return err
		}
	}
	return w.Transact(ctx, func(tx *store.Transaction) error {
		l.log = tx.NewLog(w.Task.ID)
		if w.State.Logged != nil {
			l.log = w.State.Log()
		}
		if err := tx.WriteRounds(w.Task.ID); err != nil {
			return err
		}
		return tx.RestorePages(ctx)
	})
}

// check leaves the task's work on home's current code, with checks that have passed there.
func (l *landing) check(ctx context.Context) error {
	w := l.w
	if w.State.Track.ChangesNoCode() {
		return nil
	}
	if w.InWorktree() {
		if err := catchUpWithHome(ctx, w); err != nil {
			return err
		}
	}
	if _, err := work.Recheck(ctx, w); err != nil {
		return err
	}
	// Setup or the formatter may have written files.
	return w.RequireNoRisk(ctx)
}

// commit records the landing, and moves home to the commit that holds it.
func (l *landing) commit(ctx context.Context) (commit git.OID, err error) {
	w := l.w
	if w.InWorktree() {
		// The journal then names a commit of the branch that holds all the work, so the worktree can go.
		if err := w.Pack(ctx); err != nil {
			return "", err
		}
	}
	var from git.OID
	err = w.Transact(ctx, func(tx *store.Transaction) (err error) {
		from = tx.Head.Commit
		commit, err = l.decide(ctx, tx)
		return err
	})
	return commit, l.explain(ctx, err, from)
}

func (l *landing) decide(ctx context.Context, tx *store.Transaction) (git.OID, error) {
	w := l.w
	tx.PrefetchStatus(ctx)
	code, err := l.codeOn(ctx, tx.Head.Commit)
	if err != nil {
		return "", err
	}
	if err := l.recordAll(tx); err != nil {
		return "", err
	}
	for _, each := range l.all() {
		if err := tick(ctx, tx, each.w.Task.ID); err != nil {
			return "", err
		}
	}
	files, err := tx.LandingFiles(ctx)
	if err != nil {
		return "", err
	}
	if err := l.passed.takePages(tx, files); err != nil {
		return "", err
	}
	landing := store.Landing{Code: code, InHome: !w.InWorktree(), Message: l.passed.message}
	if tx.Snapshot.LandsByMerge() && len(code) > 0 {
		landing.Merge = message.Merge(tx.Snapshot.Name, w.Task.ID, w.Task.Title)
	}
	return tx.Land(ctx, landing, files)
}

// codeOn returns the changes that give a commit of home exactly the checked code.
// It starts the landing over if home has code that the checks have not seen.
func (l *landing) codeOn(ctx context.Context, home git.OID) ([]git.Change, error) {
	w := l.w
	if w.State.Track.ChangesNoCode() {
		return nil, nil
	}
	if home != w.HomeHead.Commit {
		since, err := w.Tree.Trees().Diff(ctx, w.HomeHead.Commit, home)
		if err != nil {
			return nil, err
		}
		if git.HoldsCode(since, w.IsState) {
			return nil, errHomeMoved
		}
	}
	changes, err := w.Tree.Trees().Diff(ctx, home, w.Files.Whole)
	return git.WithoutState(changes, w.IsState), err
}

// explain returns the refusal for a failure to move home from that commit.
func (l *landing) explain(ctx context.Context, err error, from git.OID) error {
	r := l.w.Snapshot.Repo
	id := l.w.Task.ID
	if _, unwritten := errors.AsType[*store.CommitError](err); unwritten {
		return l.w.RefuseCommit(err)
	}
	if obstacle, ok := errors.AsType[*git.InTheWayError](err); ok {
		return fault.Refused(errcode.HomeDirty,
			"landing task %s would overwrite uncommitted or ignored files in %s: %s. Nothing has changed. "+
				"Commit them, or put just these aside: %s",
			id, r.Home.Root, prose.SomeOf(obstacle.Paths), r.StashCommand(obstacle.Paths)).WithFix("notch done %s", id)
	}
	if _, failed := errors.AsType[*git.Error](err); failed && from != "" {
		if now, _ := r.Home.Head(ctx); now.Commit != from {
			return errHomeMoved
		}
	}
	return err
}
