package query

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/notify"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// WatchUpdate is one reading of a watched plan.
// It has a Board, or else the Problem that kept it from being read.
type WatchUpdate struct {
	Board   *BoardResult
	Problem *reply.Error
	// Changes holds what has happened since the reading before, oldest first.
	Changes []WatchEvent
}

// Watch calls see at once, and again whenever the plan's files may have changed, until ctx ends or see fails.
// A plan that is gone or unreadable, as during a switch of branch, is a WatchUpdate with a Problem and not the end.
func Watch(ctx context.Context, r *repo.Repo, see func(WatchUpdate) error) error {
	c, err := chooseToWatch(r)
	if err != nil {
		return reply.Explain(err)
	}
	memory := newWatchMemory(c.Name)
	err = follow(ctx, r, c, func(s *store.Snapshot, unreadable error) error {
		if unreadable != nil {
			return see(memory.unreadable(unreadable))
		}
		return see(memory.update(ctx, s))
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return reply.Explain(err)
}

// chooseToWatch does not read a plan that is the only candidate, so a broken one can be watched while it is fixed.
func chooseToWatch(r *repo.Repo) (store.Choice, error) {
	choices, err := lookup.Choices(r)
	if err != nil {
		return store.Choice{}, err
	}
	if len(choices) == 1 {
		return choices[0], nil
	}
	s, err := lookup.Choose(r)
	if err != nil {
		return store.Choice{}, err
	}
	return s.Choice, nil
}

// follow reads a plan now and after each change, and gives visit the snapshot or why that cannot be read.
// It ends only with an error: that of visit, of ctx or of the watching.
func follow(ctx context.Context, r *repo.Repo, c store.Choice, visit func(*store.Snapshot, error) error) error {
	watcher, err := notify.New()
	if err != nil {
		return cannotWatch(err)
	}
	defer watcher.Close()
	for {
		files, folders := watched(r, c)
		if err := watcher.Follow(r.Home.Root, files, folders); err != nil {
			return cannotWatch(err)
		}
		if err := visit(reread(r, c)); err != nil {
			return err
		}
		if err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

func cannotWatch(err error) error {
	return fault.BadInput(errcode.CannotWatch, "the system will not report changes to files: %v", err).
		WithFix("close other watchers, or raise the limit: " +
			"fs.inotify.max_user_instances and max_user_watches on Linux, ulimit -n on macOS")
}

// watched returns all that a board is read from.
// The local state is among it because that changes last in `start` and `done`.
func watched(r *repo.Repo, c store.Choice) (files, folders []string) {
	file := r.Path(c.File)
	files = []string{r.Path(config.FileName)}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		files = append(files, target)
	}
	folders = []string{filepath.Dir(file), r.Path(c.StateDir), r.Path(c.JournalDir()), r.Path(c.LogDir())}
	if r.InGit {
		folders = append(folders, store.Unread(r, c).Local.Dir(), r.Held(c.JournalDir()))
	}
	return files, folders
}

// reread loads the plan under notch.toml as it is now.
func reread(r *repo.Repo, c store.Choice) (*store.Snapshot, error) {
	fresh := *r
	fresh.ReadConfig()
	if fresh.ConfigErr != nil {
		return nil, fresh.ConfigErr
	}
	return store.Load(&fresh, c)
}
