// Package notify owns waiting for files to change. It says only that something
// may have changed, so an event that is merged, doubled or lost in an overflow does no harm.
package notify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/notch/notch/internal/disk"
)

// burstPause is how long Wait lets a burst of writes run on, so that one transition is mostly seen as one change.
const burstPause = 10 * time.Millisecond

// Watcher watches folders and never files, since a file that is replaced by rename takes its watch with it.
type Watcher struct {
	system  *fsnotify.Watcher
	wanted  atomic.Pointer[watchList]
	changed chan struct{}
}

// watchList holds the paths that matter themselves, and the folders of which every entry does.
type watchList struct{ paths, folders map[string]bool }

// New returns a Watcher that follows nothing yet.
func New() (*Watcher, error) {
	system, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{system: system, changed: make(chan struct{}, 1)}
	w.wanted.Store(&watchList{})
	go w.drain()
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() error { return w.system.Close() }

// drain keeps the kernel's queue short while the caller is busy.
func (w *Watcher) drain() {
	for {
		select {
		case event, open := <-w.system.Events:
			if !open {
				return
			}
			wanted := w.wanted.Load()
			if event.Op == fsnotify.Chmod || !wanted.paths[event.Name] && !wanted.folders[filepath.Dir(event.Name)] {
				continue
			}
		case _, open := <-w.system.Errors: // such as an overflow, after which anything may have changed
			if !open {
				return
			}
		}
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
}

// Follow watches the files and the entries of the folders, whether or not they exist, and the folders between them
// and root. Call it before each reading: a folder that was made or replaced is watched only from then on.
func (w *Watcher) Follow(root string, files, folders []string) error {
	wanted := &watchList{paths: map[string]bool{}, folders: map[string]bool{}}
	var watched []string
	for _, folder := range folders {
		wanted.folders[folder] = true
		watched = append(watched, folder)
	}
	for _, path := range slices.Concat(files, folders) {
		for path != root && path != filepath.Dir(path) {
			wanted.paths[path] = true
			path = filepath.Dir(path)
			watched = append(watched, path)
			if _, inside := disk.Within(root, path); !inside && exists(path) {
				break
			}
		}
	}
	w.wanted.Store(wanted)
	// A folder sorts before its children, so one that appears meanwhile is either watched or reported.
	slices.Sort(watched)
	for _, folder := range slices.Compact(watched) {
		err := w.system.Add(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return &fs.PathError{Op: "watch", Path: folder, Err: err}
		}
	}
	return nil
}

// Wait returns when something may have changed since it last did.
func (w *Watcher) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-w.changed:
	}
	time.Sleep(burstPause)
	select {
	case <-w.changed:
	default:
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
