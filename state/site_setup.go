package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// copyIn gives a worktree the files of home that notch.toml lists and that it lacks, such as .env.
func (l *ledger) copyIn(tree git.Checkout, id plan.ID) error {
	names, err := l.filesToCopy()
	if err != nil {
		return err
	}
	names = lackedBy(tree, names)
	// They go on record first, so that a kill cannot leave a secret counted as work.
	if err := l.markScratch(tree, id, names, copiedIn); err != nil {
		return err
	}
	for _, name := range names {
		if err := copyFile(l.repo.path(name), filepath.Join(tree.Root, name)); err != nil {
			return err
		}
	}
	return l.markScratch(tree, id, names, copiedIn)
}

// lackedBy returns those of the names that the tree does not have, and has a place for.
func lackedBy(tree git.Checkout, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(tree.Root, name))
		return err == nil || confine(tree.Root, name) != nil
	})
}

func (l *ledger) filesToCopy() ([]string, error) {
	var names []string
	home := os.DirFS(l.repo.home.Root)
	collect := func(name string, entry fs.DirEntry, err error) error {
		if _, nested := within(l.worktreeDir(), l.repo.path(name)); err != nil || nested || strings.Contains("/"+name+"/", "/.git/") {
			if err == nil && entry.IsDir() {
				return fs.SkipDir
			}
			return err
		}
		if info, err := fs.Stat(home, name); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
		return nil
	}
	for _, pattern := range l.settings.Copy {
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

func copyFile(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := errors.Join(statErr, readErr, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm())
}

// finishStart runs setup, after which the task is ready to be worked on.
func (l *ledger) finishStart(ctx context.Context, id plan.ID) ([]Check, error) {
	tree := l.repo.home
	if l.replayed[id].Claim.Branch != "" {
		tree, _ = l.worktree(id)
	}
	checks, err := l.setUp(ctx, tree, id)
	if err != nil {
		return nil, err
	}
	if failed(checks) {
		refusal := l.checkFailed(l.replayed[id], checks, tree)
		refusal.Message += " The task is claimed, and `start` runs setup again."
		refusal.Fix = "notch start " + string(id)
		return nil, errors.Join(refusal, l.setReadiness(id, setupOwed))
	}
	if tree != l.repo.home {
		l.noteSilentHooks(tree)
		l.noteEmptySubmodules(tree)
	}
	return checks, l.setReadiness(id, "")
}

func (l *ledger) setReadiness(id plan.ID, to readiness) error {
	place := l.sites[id]
	if place.Readiness == to {
		return nil
	}
	place.Readiness, place.BeforeSetup = to, nil
	return l.saveSite(id, place)
}

// setUp runs the setup command, if there is one, and records the files that it wrote.
func (l *ledger) setUp(ctx context.Context, tree git.Checkout, id plan.ID) ([]Check, error) {
	if l.settings.Checks.Setup == "" || l.replayed[id].Excuses(flow.CheckSetup) {
		return nil, nil
	}
	place := l.sites[id]
	if place.BeforeSetup == nil || place.Readiness != starting {
		var err error
		if place.BeforeSetup, err = uncommitted(tree); err != nil {
			return nil, err
		}
		if err := l.saveSite(id, place); err != nil {
			return nil, err
		}
	}
	if tree == l.repo.home {
		return l.runSetup(ctx, tree, id)
	}
	before, err := takeInventory(tree, place)
	if err != nil {
		return nil, err
	}
	checks, err := l.runSetup(ctx, tree, id)
	return checks, errors.Join(err, recordSetupOutput(tree, l.sites[id], before))
}

// runSetup marks as scratch the files that setup wrote and that git does not ignore.
func (l *ledger) runSetup(ctx context.Context, tree git.Checkout, id plan.ID) ([]Check, error) {
	place, command := l.sites[id], l.settings.Checks.Setup
	earlier := place.madeBySetup(tree.Root)
	run, runErr := l.runCheck(ctx, tree, id, flow.Check{Name: flow.CheckSetup, Command: command}, l.settings, 0)
	after, err := uncommitted(tree)
	made := slices.DeleteFunc(after, func(name string) bool {
		_, before := slices.BinarySearch(place.BeforeSetup, name)
		return before || l.Owns(name)
	})
	return []Check{run.report}, errors.Join(runErr, err, l.markScratch(tree, id, append(made, earlier...), bySetup))
}
