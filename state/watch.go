package state

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/notify"
	"github.com/notch/notch/state/internal/plan"
)

// WatchUpdate is one look at a plan that is being watched. It has a Board, or else the Problem that kept it from being read.
type WatchUpdate struct {
	Board   *BoardResult
	Problem *Error
	// Changes holds what has happened since the look before, oldest first.
	Changes []WatchEvent
}

// Watch calls see at once, and again whenever the plan's files may have changed, until ctx ends or see fails.
// A plan that is gone or unreadable, as during a switch of branch, is a WatchUpdate with a Problem and not the end.
func (r *Repo) Watch(ctx context.Context, see func(WatchUpdate) error) error {
	c, err := r.chooseToWatch()
	if err != nil {
		return explain(err)
	}
	var seen watchMemory
	err = r.follow(ctx, c, func(l *ledger, timelines map[plan.ID]timeline, err error) error {
		var update WatchUpdate
		if err == nil {
			update, err = seen.look(l, timelines)
		}
		if err != nil {
			update = seen.lose(c.Name, explain(err))
		}
		return see(update)
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return explain(err)
}

// chooseToWatch does not read a plan that is the only candidate, so a broken one can be watched while it is mended.
func (r *Repo) chooseToWatch() (choice, error) {
	choices, err := r.choices()
	if err != nil {
		return choice{}, err
	}
	if len(choices) == 1 {
		return choices[0], nil
	}
	l, err := r.choose()
	if err != nil {
		return choice{}, err
	}
	return l.choice, nil
}

// follow reads a plan now and after each change. It ends only with an error: that of visit, of ctx or of the watching.
func (r *Repo) follow(ctx context.Context, c choice, visit func(*ledger, map[plan.ID]timeline, error) error) error {
	watcher, err := notify.New()
	if err != nil {
		return cannotWatch(err)
	}
	defer watcher.Close()
	var known map[plan.ID]timeline
	for {
		files, folders := r.watched(c)
		if err := watcher.Follow(r.home.Root, files, folders); err != nil {
			return cannotWatch(err)
		}
		l, timelines, err := r.reread(c, known)
		if err == nil {
			known = timelines
		}
		if err := visit(l, timelines, err); err != nil {
			return err
		}
		if err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

func cannotWatch(err error) error {
	return fault.New(fault.BadInput, "cannot_watch", "the system will not report changes to files: %v", err).
		WithFix("close other watchers, or raise the limit: fs.inotify.max_user_instances and max_user_watches on Linux, ulimit -n on macOS")
}

// watched returns all that a board is read from. The sites are among it because they change last in `start` and `done`.
func (r *Repo) watched(c choice) (files, folders []string) {
	file := r.path(c.File)
	files = []string{r.path(config.FileName)}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		files = append(files, target)
	}
	folders = []string{filepath.Dir(file), r.path(c.StateDir), r.path(c.JournalDir()), r.path(c.LogDir())}
	if r.inGit {
		folders = append(folders, filepath.Dir((&ledger{choice: c, repo: r}).sitePath("_")))
	}
	return files, folders
}

// reread loads the plan under notch.toml as it is now.
func (r *Repo) reread(c choice, known map[plan.ID]timeline) (*ledger, map[plan.ID]timeline, error) {
	fresh := *r
	if fresh.readConfig(); fresh.configErr != nil {
		return nil, nil, fresh.configErr
	}
	l, err := fresh.load(c)
	if err != nil {
		return nil, nil, err
	}
	timelines, err := l.timelines(known)
	return l, timelines, err
}
