package land

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/worktree"
)

// hookRounds bounds how often the hooks get to change the code.
const hookRounds = 3

// accepted is the commit that home's hooks have passed, with their changes.
type accepted struct {
	// code is empty until pre-commit has passed.
	code git.OID
	// offered is the message that the hooks were given.
	offered, message string
	pages            map[string]reformatted
}

// reformatted is a log or a review that a hook has written anew.
type reformatted struct{ offered, text []byte }

// takePages uses the hooks' reformatted version of each page, if the page is unchanged since they saw it and they
// removed none of its content.
func (a accepted) takePages(tx *store.Transaction, files map[string][]byte) error {
	for name, page := range a.pages {
		if !bytes.Equal(files[name], page.offered) || !invariant.OnlyGrew(page.text, page.offered) {
			continue
		}
		files[name] = page.text
		if err := tx.Reformat(name, page.text); err != nil {
			return err
		}
	}
	return nil
}

// passHooks puts the task's commit before home's hooks. Where they change its code, the checks run again.
func (l *landing) passHooks(ctx context.Context, hooks git.Hooks) error {
	w := l.w
	for range hookRounds {
		checked := w.Files.Code
		rewritten, err := l.runHooksOnce(ctx, hooks)
		if !rewritten {
			return err
		}
		w.Snapshot.Note("A git hook changed the task's files, so its checks ran again.")
		if err := w.RequireNoRisk(ctx); err != nil {
			return err
		}
		if _, err := work.Recheck(ctx, w); err != nil {
			return err
		}
		if err := l.recheckCompanions(ctx); err != nil {
			return err
		}
		if w.Files.Code == checked {
			break
		}
	}
	return fault.Refused(errcode.CommitRefused, "a git hook changes the files of task %s each time that they are "+
		"checked, so nothing has landed. Make the hook and checks.format agree", w.Task.ID).
		WithFix("notch done %s", w.Task.ID)
}

// runHooksOnce runs the hooks once, and reports whether they have changed the task's files.
func (l *landing) runHooksOnce(ctx context.Context, hooks git.Hooks) (rewritten bool, err error) {
	w := l.w
	files, text, err := l.previewCommit(ctx)
	if err != nil || l.passed.code == w.Files.Code && l.passed.offered == text {
		return false, err
	}
	staged, refusal := l.try(ctx, hooks, files, text)
	if staged == "" || w.State.Track.ChangesNoCode() {
		return false, refusal
	}
	unchanged, err := w.HoldsCheckedCode(ctx, staged)
	if err != nil {
		return false, err
	}
	if unchanged && refusal == nil {
		return false, nil
	}
	checked := w.Files.Code
	if err := w.TakeSnapshot(ctx); err != nil {
		return false, err
	}
	if refusal != nil {
		// Some hooks mend the files and refuse the commit, to have it tried again.
		return w.Files.Code != checked, refusal
	}
	same, err := w.HoldsCheckedCode(ctx, staged)
	if err != nil {
		return false, err
	}
	if !same {
		stale := w.State.StaleEvidence()
		stale.Message += ": a git hook staged other code than the task's files hold"
		return false, stale
	}
	l.passed.code = w.Files.Code
	return true, nil
}

// previewCommit returns the state files and the message of the commit, were it made now.
func (l *landing) previewCommit(ctx context.Context) (files map[string][]byte, text string, err error) {
	w := l.w
	tx, err := w.Snapshot.Rehearse(ctx, func(tx *store.Transaction) error {
		tx.PrefetchStatus(ctx)
		l.time = tx.Now
		if err := l.recordAll(tx); err != nil {
			return err
		}
		for _, each := range l.all() {
			if err := tx.Edit(tx.Snapshot.Plan.SetMark(each.w.Task.ID, plan.Done)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	files, err = tx.LandingFiles(ctx)
	if err != nil {
		return nil, "", err
	}
	earlier, err := w.OwnMessages(ctx)
	if err != nil {
		return nil, "", err
	}
	text, err = w.Message(ctx, l.request.Message, earlier, l.trailers(tx.Snapshot)...)
	return files, text, err
}

// try runs the hooks in the task's tree. If they ran, it returns the tree that they left staged, even with an error.
func (l *landing) try(
	ctx context.Context, hooks git.Hooks, files map[string][]byte, text string,
) (staged git.OID, err error) {
	w := l.w
	work, base := w.Files.Whole, w.Base
	if !w.InWorktree() {
		base = w.Head.Commit
	}
	if w.State.Track.ChangesNoCode() {
		work = base
	}
	draft, err := w.Tree.Trees().DraftInPlace(ctx, work)
	if err != nil {
		return "", err
	}
	defer draft.Close()
	offered, err := l.stage(ctx, draft, files)
	if err != nil {
		return "", err
	}
	takeBack, err := worktree.Lend(ctx, w.Snapshot, w.Tree, w.Task.ID, w.Head.Commit, base, l.filesForHooks(files))
	if err != nil {
		return "", err
	}
	refusal := l.runHooks(ctx, hooks, draft, text)
	if err := takeBack(); err != nil {
		return "", err
	}
	staged, err = draft.Tree(ctx)
	if err != nil {
		return "", err
	}
	if refusal != nil {
		return staged, refusal
	}
	return staged, l.readPages(ctx, files, offered, staged)
}

// stage gives the draft the commit's state files, and none of home's other uncommitted ones.
func (l *landing) stage(ctx context.Context, draft *git.Draft, files map[string][]byte) (git.OID, error) {
	w := l.w
	if !w.InWorktree() && !w.State.Track.ChangesNoCode() {
		back, err := w.Tree.Trees().Diff(ctx, w.Files.Whole, w.Head.Commit)
		if err != nil {
			return "", err
		}
		back = slices.DeleteFunc(back, func(change git.Change) bool { return !w.IsState(change.Path) })
		if err := draft.Apply(ctx, back); err != nil {
			return "", err
		}
	}
	if err := draft.Put(ctx, files); err != nil {
		return "", err
	}
	return draft.Tree(ctx)
}

// filesForHooks returns the state files to put in the task's tree for the hooks to read.
// Home gets only those that it lacks, and nothing by which the task would seem to have landed.
func (l *landing) filesForHooks(files map[string][]byte) map[string][]byte {
	if l.w.InWorktree() {
		return files
	}
	s := l.w.Snapshot
	lent := maps.Clone(files)
	for _, each := range l.all() {
		journal := s.Journal(each.w.Task.ID)
		lent[journal], _ = s.ReadJournal(journal)
	}
	maps.DeleteFunc(lent, func(name string, _ []byte) bool { return name == s.Discoveries() || s.Repo.Exists(name) })
	return lent
}

func (l *landing) runHooks(ctx context.Context, hooks git.Hooks, draft *git.Draft, text string) error {
	w := l.w
	trial, err := hooks.Trial(ctx, draft)
	if err != nil {
		return err
	}
	// A judge has no code, and pre-commit would look at the unfinished work of the task that is in home.
	besideWork := w.State.Track.ChangesNoCode() && len(w.Snapshot.InHome()) > 0
	if l.passed.code != w.Files.Code && !besideWork {
		if err := trial.Content(ctx); err != nil {
			return w.RefuseCommit(err)
		}
	}
	final, err := trial.Message(ctx, text)
	if err != nil {
		return w.RefuseMessage(err, text)
	}
	l.passed = accepted{code: w.Files.Code, offered: text, message: final}
	return nil
}

// readPages notes the logs and reviews that the hooks have reformatted. What they do to other state is dropped.
func (l *landing) readPages(ctx context.Context, files map[string][]byte, offered, staged git.OID) error {
	changes, err := l.w.Tree.Trees().Diff(ctx, offered, staged)
	if err != nil {
		return err
	}
	blobs := l.w.Tree.Blobs(ctx)
	defer blobs.Close()
	l.passed.pages = map[string]reformatted{}
	for _, change := range changes {
		name := change.Path
		if files[name] == nil || change.Deleted || path.Ext(name) != ".md" || name == l.w.Snapshot.File {
			continue
		}
		text, err := blobs.At(staged)(name)
		if err != nil {
			return err
		}
		l.passed.pages[name] = reformatted{offered: files[name], text: text}
	}
	return nil
}
