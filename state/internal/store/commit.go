package store

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/screen"
)

// PrefetchStatus starts the calls of git that survey waits for.
func (tx *Transaction) PrefetchStatus(ctx context.Context) {
	s := tx.Snapshot
	if tx.status == nil {
		paths, home := append(repo.StateFiles(s.Location), s.InputFiles()...), s.Repo.Home
		tx.status = background.Start(func() ([]git.Uncommitted, error) { return home.StatusOf(ctx, paths...) })
		background.Start(func() (string, error) { return s.Repo.GitVersion(ctx) })
	}
}

// ListUncommitted returns what is uncommitted among the plan's state files and its inputs. It asks git once.
func (tx *Transaction) ListUncommitted(ctx context.Context) ([]git.Uncommitted, error) {
	s := tx.Snapshot
	if tx.uncommitted != nil {
		return tx.uncommitted, nil
	}
	tx.PrefetchStatus(ctx)
	files, err := tx.status()
	if err := s.Repo.RequireGit(ctx); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	tx.uncommitted = []git.Uncommitted{}
	for _, file := range files {
		if file.Ignored && file.Path == s.File {
			return nil, fault.Refused(errcode.PlanIgnored, "git ignores %s, and notch keeps its proof in commits", s.File).
				WithFix("git -C %s add -f -- %s", shell.Quote(s.Repo.Home.Root), shell.Pathspecs(s.File))
		}
		// An ignore rule such as *.ndjson must not keep the proof out, nor may an editor's litter or a project's code come in.
		isRecord := file.Path == s.File || slices.Contains([]string{".ndjson", ".md", ".toml", ".txt"}, path.Ext(file.Path))
		if owned := s.Owns(file.Path); owned && isRecord || !owned && !file.Ignored {
			tx.uncommitted = append(tx.uncommitted, file)
		}
	}
	return tx.uncommitted, nil
}

// ChangedState returns the state files that differ from HEAD, or will once the writes are made.
func (tx *Transaction) ChangedState(ctx context.Context) ([]string, error) {
	files, err := tx.ListUncommitted(ctx)
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	for _, w := range tx.writes {
		paths = append(paths, w.target())
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !tx.Snapshot.Owns(path) })
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// uncommittedEvents reports whether the task's journal holds events that no commit does.
func (tx *Transaction) uncommittedEvents(ctx context.Context, id plan.ID) (bool, error) {
	paths, err := tx.ChangedState(ctx)
	return slices.Contains(paths, tx.Snapshot.Journal(id)), err
}

// preview reads a file as the writes would leave it.
func (tx *Transaction) preview(name string) ([]byte, error) {
	data, err := tx.Snapshot.Repo.Read(name)
	for _, w := range tx.writes {
		if w.target() == name && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			data, err = w.preview(data), nil
		}
	}
	return data, err
}

// Violations judges the state files, as the writes would leave them, against HEAD.
func (tx *Transaction) Violations(ctx context.Context) ([]invariant.Violation, error) {
	s := tx.Snapshot
	paths, err := tx.ChangedState(ctx)
	if err != nil {
		return nil, err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	return invariant.Judge(s.Location, invariant.Change{Paths: paths, Before: blobs.At(tx.Head.Commit), After: tx.preview, Memo: s.Repo.Memo})
}

// Ticked reports whether the task's box is closed for good: not just by an uncommitted edit that the rules refuse.
func (tx *Transaction) Ticked(ctx context.Context, task *plan.Task) (bool, error) {
	if task.Mark != plan.Done {
		return false, nil
	}
	violations, err := tx.Violations(ctx)
	return !slices.ContainsFunc(violations, func(v invariant.Violation) bool { return v.Code == errcode.UnprovenTick && v.Line == task.Line }), err
}

// RequireValid refuses a state commit that the hook would, so a hand edit cannot ride in on notch's own.
func (tx *Transaction) RequireValid(ctx context.Context) error {
	if err := tx.requireHarmlessState(ctx); err != nil {
		return err
	}
	violations, err := tx.Violations(ctx)
	// A ticked step finishes no task, and may date from before notch: it must not hold up other work.
	violations = slices.DeleteFunc(violations, func(v invariant.Violation) bool { return v.Code == errcode.EarlyStep })
	if err != nil || len(violations) == 0 {
		return err
	}
	for i := range violations {
		violations[i].Fix = strings.Replace(violations[i].Fix, "git restore", "git -C "+shell.Quote(tx.Snapshot.Repo.Home.Root)+" restore", 1)
	}
	return reply.RefuseViolations("uncommitted edits to the plan's state break the rules, and this command would commit them", violations)
}

// CommitAtOnce commits some files of home now, in a commit of their own, whatever becomes of the transaction.
func (tx *Transaction) CommitAtOnce(ctx context.Context, subject string, paths []string) (err error) {
	if err := tx.requireHarmless(ctx, paths); err != nil {
		return err
	}
	home := tx.Snapshot.Repo.Home
	if err := home.CommitPaths(ctx, git.Commit{Message: "chore(notch): " + subject, Paths: paths}); err != nil {
		return err
	}
	tx.status, tx.uncommitted = nil, nil
	tx.Head, err = home.Head(ctx)
	return err
}

// commit makes the state commit. absent holds the targets of the writes that were not there before.
func (tx *Transaction) commit(ctx context.Context, absent []string) error {
	if !slices.ContainsFunc(tx.writes, isNew) {
		// The writes may only have undone a hand edit, and left nothing to commit.
		tx.status, tx.uncommitted, tx.writes, absent = nil, nil, nil, nil
	}
	if tx.moved != nil {
		return tx.Snapshot.Repo.Home.CommitPaths(ctx, tx.MoveCommit())
	}
	paths, err := tx.ChangedState(ctx)
	if err != nil || len(paths) == 0 {
		return err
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

// isNew reports whether the write is sure to leave something that HEAD lacks.
func isNew(w write) bool {
	_, replaces := w.(replacement)
	return !replaces
}

// requireHarmlessState refuses a state commit that would take in a risky file from the plan's folders.
// Journals and notes are notch's own.
func (tx *Transaction) requireHarmlessState(ctx context.Context) error {
	names, err := tx.ChangedState(ctx)
	if err != nil {
		return err
	}
	return tx.requireHarmless(ctx, slices.DeleteFunc(names, func(name string) bool { return filepath.Ext(name) == ".ndjson" }))
}

// requireHarmless refuses the risky ones among those of the plan's files that home has never committed.
func (tx *Transaction) requireHarmless(ctx context.Context, names []string) error {
	files, err := tx.ListUncommitted(ctx)
	if err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(files, func(file git.Uncommitted) bool { return file.New && file.Path == name })
	})
	findings, err := screen.Screen{Tree: tx.Snapshot.Repo.Home}.Working(ctx, fresh)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fault.Refused(errcode.RiskyFile, "this command would commit what notch does not commit unasked: %s. "+
		"Move each out of the plan's folder, or take the secret out of it. "+
		"If one does belong in the repository, commit it yourself", screen.List(findings)).WithFix("notch next")
}
