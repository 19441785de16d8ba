package store

import (
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/repo"
)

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
			return nil, fault.Refused(errcode.PlanIgnored, "git ignores %s, and notch keeps its proof in commits",
				s.File).WithFix("git -C %s add -f -- %s", shell.Quote(s.Repo.Home.Root), shell.Pathspecs(s.File))
		}
		// An ignore rule such as *.ndjson must not keep the proof out,
		// nor may an editor's stray files or a project's code come in.
		isRecord := file.Path == s.File || slices.Contains(recordExtensions, path.Ext(file.Path))
		owned := s.Owns(file.Path)
		if owned && isRecord || !owned && !file.Ignored {
			tx.uncommitted = append(tx.uncommitted, file)
		}
	}
	return tx.uncommitted, nil
}

// recordExtensions end the names of the files that notch writes in a plan's folders.
var recordExtensions = []string{".ndjson", ".md", ".toml", ".txt"}

// ChangedState returns the files for a state commit: the state files that differ from HEAD, or will after the writes,
// except those of tasks that stay in flight.
func (tx *Transaction) ChangedState(ctx context.Context) ([]string, error) {
	files, err := tx.ListUncommitted(ctx)
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	for _, w := range tx.writes {
		paths = append(paths, w.Target())
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return !tx.Snapshot.Owns(path) || tx.isLeftOutOfCommit(path)
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// PrefetchStatus starts the calls of git that ListUncommitted waits for.
func (tx *Transaction) PrefetchStatus(ctx context.Context) {
	if tx.status != nil {
		return
	}
	s := tx.Snapshot
	paths := append(repo.StateFiles(s.Location), s.InputFiles()...)
	home := s.Repo.Home
	tx.status = background.Start(func() ([]git.Uncommitted, error) { return home.StatusOf(ctx, paths...) })
	background.Start(func() (string, error) { return s.Repo.GitVersion(ctx) })
}

// forgetStatus has the next question about uncommitted files go to git again.
func (tx *Transaction) forgetStatus() {
	tx.status = nil
	tx.uncommitted = nil
}
