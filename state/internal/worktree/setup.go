package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/spare"
	"github.com/notch/notch/state/internal/store"
)

// copyIn gives a worktree the files of home that notch.toml lists and that it lacks, such as .env.
func copyIn(s *store.Snapshot, tree git.Checkout, id plan.ID) error {
	names, err := FilesToCopy(s)
	if err != nil {
		return err
	}
	names = lackedBy(tree, names)
	// They go on record first, so that a kill cannot leave a secret counted as work.
	if err := s.Local.MarkScratch(tree, id, names, local.CopiedIn); err != nil {
		return err
	}
	for _, name := range names {
		if err := disk.CopyFile(s.Repo.Path(name), filepath.Join(tree.Root, name)); err != nil {
			return err
		}
	}
	return s.Local.MarkScratch(tree, id, names, local.CopiedIn)
}

// lackedBy returns those of the names that the tree does not have, and has a place for.
func lackedBy(tree git.Checkout, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(tree.Root, name))
		return err == nil || repo.Confine(tree.Root, name) != nil
	})
}

// FilesToCopy returns the files of home that `copy` in notch.toml matches, outside .git and the worktrees.
func FilesToCopy(s *store.Snapshot) ([]string, error) {
	var names []string
	home := os.DirFS(s.Repo.Home.Root)
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		_, nested := disk.Within(RootDir(s), s.Repo.Path(name))
		if nested || strings.Contains("/"+name+"/", "/.git/") {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := fs.Stat(home, name); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
		return nil
	}
	for _, pattern := range s.Settings.Copy {
		matches, err := doublestar.Glob(home, pattern, doublestar.WithNoFollow())
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if err := fs.WalkDir(home, match, collect); err != nil {
				return nil, err
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// SetUp runs the setup command, if there is one, and records the files that it wrote.
func SetUp(ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID) ([]reply.Check, error) {
	if !hasSetup(s, id) {
		return nil, nil
	}
	if err := os.RemoveAll(installPath(s, tree)); err != nil {
		return nil, err
	}
	checks, err := setUp(ctx, s, tree, id)
	if err != nil || reply.AnyFailed(checks) {
		return checks, err
	}
	return checks, NoteInstall(ctx, s, tree, "HEAD")
}

func setUp(ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID) ([]reply.Check, error) {
	saved := s.Local.Tasks[id]
	if saved.BeforeSetup == nil || saved.Readiness != local.Starting {
		names, err := Uncommitted(ctx, tree)
		if err != nil {
			return nil, err
		}
		saved.BeforeSetup = names
		if err := s.Local.Save(id, saved); err != nil {
			return nil, err
		}
	}
	if tree == s.Repo.Home {
		return runSetup(ctx, s, tree, id, nil)
	}
	fresh, err := surveyIfFresh(ctx, s, tree, saved)
	if err != nil {
		return nil, err
	}
	before, err := takeInventory(ctx, tree, saved)
	if err != nil {
		return nil, err
	}
	checks, err := runSetup(ctx, s, tree, id, fresh)
	return checks, errors.Join(err, recordSetupOutput(ctx, tree, s.Local.Tasks[id], before))
}

// runSetup marks as scratch the files that setup wrote and that git does not ignore.
func runSetup(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, fresh *spare.Fresh,
) ([]reply.Check, error) {
	saved := s.Local.Tasks[id]
	earlier := saved.MadeBySetup(tree.Root)
	report, runErr := install(ctx, s, tree, id, fresh)
	after, err := Uncommitted(ctx, tree)
	made := slices.DeleteFunc(after, func(name string) bool {
		_, before := slices.BinarySearch(saved.BeforeSetup, name)
		return before || s.Owns(name)
	})
	markErr := s.Local.MarkScratch(tree, id, append(made, earlier...), local.BySetup)
	return []reply.Check{report}, errors.Join(runErr, err, markErr)
}
