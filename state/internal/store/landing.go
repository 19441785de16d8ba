package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store/writes"
)

// Landing is a commit of tasks' work, together with their state.
type Landing struct {
	// Code is what the work changes in home's commit, state files aside.
	Code []git.Change
	// InHome is true when home's working files already hold that.
	InHome bool
	// Message is the commit's message. If Merge is set, a merge commit with that message is added on top.
	Message, Merge string
	// Again is the command to repeat after a kill, where that is not `done`.
	Again string
}

// landing is a Landing whose commit has been built. Home moves to it after the transaction's writes.
type landing struct {
	advance git.Advance
	hooks   bool
	again   string
}

// LandingFiles returns the state files of the commit that holds what this transaction has recorded: the journals and
// pages of those tasks, their marks, and the notes so far. Of the user's edits to the plan, it has only those to the
// tasks' own lines.
func (tx *Transaction) LandingFiles(ctx context.Context) (map[string][]byte, error) {
	s := tx.Snapshot
	tasks := sets.Sorted(s.Recorded)
	for _, id := range tasks {
		if err := tx.publish(ctx, id); err != nil {
			return nil, err
		}
	}
	if err := tx.markDependants(); err != nil {
		return nil, err
	}
	if err := tx.restoreNotes(); err != nil {
		return nil, err
	}
	names, err := tx.recordsOf(ctx, tasks)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		data, err := tx.preview(name)
		if err == nil {
			files[name] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	files[s.File], err = tx.planToCommit(ctx)
	return files, err
}

// recordsOf names the records that a commit of the tasks takes in.
func (tx *Transaction) recordsOf(ctx context.Context, tasks []plan.ID) ([]string, error) {
	s := tx.Snapshot
	var definitions []string
	for _, id := range tasks {
		names, err := tx.definitionFiles(id)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, names...)
	}
	changed, err := tx.ChangedState(ctx)
	return slices.DeleteFunc(changed, func(name string) bool {
		ofTask := func(id plan.ID) bool { return name == s.Journal(id) || s.isPageOf(id, name) }
		ofPlan := name == s.Discoveries() || name == s.PlanJournal() || slices.Contains(definitions, name)
		return !ofPlan && !slices.ContainsFunc(tasks, ofTask)
	}), err
}

// Land has the transaction end in a commit of the work and of the files, which are those of LandingFiles.
// It returns that commit. Home moves to it once the writes are made, and keeps the user's uncommitted changes.
func (tx *Transaction) Land(ctx context.Context, l Landing, files map[string][]byte) (git.OID, error) {
	if err := tx.requireValidFiles(ctx, files); err != nil {
		return "", err
	}
	home := tx.Snapshot.Repo.Home
	tree, err := tx.treeWith(ctx, l.Code, files)
	if err != nil {
		return "", err
	}
	commit, err := home.Commits().WriteSigned(ctx, tree, l.Message, tx.Head.Commit)
	tip := commit
	if err == nil && l.Merge != "" {
		tip, err = home.Commits().WriteSigned(ctx, tree, l.Merge, tx.Head.Commit, commit)
	}
	if err != nil {
		return "", &CommitError{err}
	}
	own := func(name string) bool {
		_, isState := files[name]
		return isState || l.InHome
	}
	advance, merged, err := home.PlanAdvance(ctx, tx.Head.Commit, tip, git.Carry{Own: own, Restage: tx.restage})
	for _, file := range merged {
		tx.writes = append(tx.writes, writes.Replacement{Name: file.Path, Old: file.Old, Data: file.New})
	}
	tx.landing = &landing{advance: advance, again: l.Again, hooks: !l.InHome}
	return commit, err
}

// CommitError is git's refusal to write a commit, as when it cannot sign.
type CommitError struct{ Err error }

func (e *CommitError) Error() string { return e.Err.Error() }
func (e *CommitError) Unwrap() error { return e.Err }

func (tx *Transaction) treeWith(ctx context.Context, code []git.Change, files map[string][]byte) (git.OID, error) {
	draft, err := tx.Snapshot.Repo.Home.Trees().Draft(ctx, tx.Head.Commit)
	if err != nil {
		return "", err
	}
	defer draft.Close()
	if err := draft.Apply(ctx, code); err != nil {
		return "", err
	}
	if err := draft.Put(ctx, files); err != nil {
		return "", err
	}
	return draft.Tree(ctx)
}

// requireValidFiles is RequireValid for a commit of these files alone.
func (tx *Transaction) requireValidFiles(ctx context.Context, files map[string][]byte) error {
	s := tx.Snapshot
	names := slices.Sorted(maps.Keys(files))
	if err := tx.requireNoRiskyPages(ctx, slices.Clone(names)); err != nil {
		return err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	before := blobs.At(tx.Head.Commit)
	after := func(name string) ([]byte, error) {
		if data, found := files[name]; found {
			return data, nil
		}
		return before(name)
	}
	violations, err := invariant.Judge(s.Location, invariant.Change{
		Paths: names, Before: before, After: after, Memo: s.Repo.Memo, InFlight: tx.inFlight(),
	})
	if err != nil {
		return err
	}
	return tx.refuse(violations)
}
