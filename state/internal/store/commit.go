package store

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store/writes"
)

// CommitAs has the transition end in a state commit. That commit skips the
// hooks, so the state files are judged here, as the writes so far would leave them.
func (tx *Transaction) CommitAs(ctx context.Context, format string, args ...any) error {
	tx.message = message.Own(fmt.Sprintf(format, args...))
	if err := tx.publishSettled(ctx); err != nil {
		return err
	}
	if err := tx.restoreMarks(); err != nil {
		return err
	}
	if err := tx.markDependants(); err != nil {
		return err
	}
	if err := tx.restoreNotes(); err != nil {
		return err
	}
	if err := tx.RestorePages(ctx); err != nil {
		return err
	}
	return tx.RequireValid(ctx)
}

// publishSettled adds to the commit each held journal whose task is no longer in progress. The task may have stopped in
// this transaction, or in one that was killed before its commit.
func (tx *Transaction) publishSettled(ctx context.Context) error {
	s := tx.Snapshot
	ids := slices.Concat(s.Recorded, slices.Collect(maps.Keys(s.heldJournals())))
	for _, id := range sets.Sorted(ids) {
		state, known := s.Replayed[id]
		if !known || state.Status == flow.InProgress || !s.HoldsClaim(id) || slices.Contains(tx.published, id) {
			continue
		}
		if err := tx.publish(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// restoreMarks puts back any [-] that was removed by hand.
func (tx *Transaction) restoreMarks() error {
	s := tx.Snapshot
	for _, id := range s.InProgress {
		task := s.Plan.Task(id)
		if task.Mark == task.Written() || s.Replayed[id].Claim.Home != tx.Head.Branch {
			continue
		}
		if err := tx.OpenBox(id); err != nil {
			return err
		}
	}
	return nil
}

// CommitEvents commits the task's journal if it has events that no commit holds:
// those just recorded, or those of a command that was killed before its commit.
func (tx *Transaction) CommitEvents(ctx context.Context, verb string, task *plan.Task) error {
	if err := tx.publish(ctx, task.ID); err != nil {
		return err
	}
	changed, err := tx.ChangedState(ctx)
	if err != nil {
		return err
	}
	if len(tx.writes) == 0 && !slices.Contains(changed, tx.Snapshot.Journal(task.ID)) {
		return nil
	}
	return tx.CommitAs(ctx, "%s %s %s", verb, tx.Snapshot.Name, task.ID)
}

// MoveCommit returns the commit that a transaction with moves will make.
func (tx *Transaction) MoveCommit() git.Commit {
	return git.Commit{Message: tx.message, Paths: tx.moved}
}

// CommitAtOnce commits some files of home immediately, in a separate commit that stays even if the transaction fails.
func (tx *Transaction) CommitAtOnce(ctx context.Context, subject string, paths []string) (err error) {
	if err := tx.requireNoRiskyFiles(ctx, paths); err != nil {
		return err
	}
	home := tx.Snapshot.Repo.Home
	if err := home.CommitPaths(ctx, git.Commit{Message: message.Own(subject), Paths: paths}); err != nil {
		return err
	}
	tx.forgetStatus()
	tx.Head, err = home.Head(ctx)
	return err
}

// commit makes the state commit. absent holds the targets of the writes that were not there before.
func (tx *Transaction) commit(ctx context.Context, absent []string) error {
	if !slices.ContainsFunc(tx.writes, tx.surelyChanges) {
		// The writes may only have undone a hand edit, and left nothing to commit.
		tx.forgetStatus()
		tx.writes = nil
		absent = nil
	}
	if tx.moved != nil {
		return tx.Snapshot.Repo.Home.CommitPaths(ctx, tx.MoveCommit())
	}
	paths, err := tx.ChangedState(ctx)
	if err != nil || len(paths) == 0 {
		return err
	}
	partial, err := tx.commitWithoutEdits(ctx, paths)
	switch {
	case err != nil:
		return err
	case partial != nil && len(partial.Committed) == 0:
		return nil
	case partial != nil:
		return tx.Snapshot.Repo.Home.CommitContent(ctx, *partial)
	}
	untracked := map[string]bool{}
	for _, name := range absent {
		untracked[name] = true
	}
	for _, file := range tx.uncommitted {
		// A file that only the index has lost is listed twice, and as untracked last.
		untracked[file.Path] = file.Untracked || file.Staged && file.Deleted && untracked[file.Path]
	}
	fresh := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !untracked[name] })
	return tx.Snapshot.Repo.Home.CommitPaths(ctx, git.Commit{Message: tx.message, Paths: paths, New: fresh})
}

// surelyChanges reports whether the write is sure to leave something that HEAD lacks.
func (tx *Transaction) surelyChanges(w writes.Write) bool {
	switch w.(type) {
	case writes.Addition, writes.Posting, writes.Move:
		return !filepath.IsAbs(w.Target())
	}
	return false
}
