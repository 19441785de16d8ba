package checktree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/repo"
)

// notesDir is the folder of cached run results. It lies in a repository's first check tree, so that it expires and is
// cleared with that tree.
const notesDir = "notes"

// maxNotes is how many are kept. The oldest go first.
const maxNotes = 200

// ReadNote returns what WriteNote has kept under the key, if it is still there.
func ReadNote[T any](r *repo.Repo, key string) (note T, found bool) {
	path, exists := notePath(r, key)
	if !exists {
		return note, false
	}
	return disk.ReadNote[T](path)
}

// WriteNote stores a value in the cache. Failures are ignored, since a missing value is computed again.
func WriteNote[T any](r *repo.Repo, key string, note T) {
	if path, exists := notePath(r, key); exists && disk.WriteNote(path, note) == nil {
		dropOldest(filepath.Dir(path))
	}
}

func notePath(r *repo.Repo, key string) (path string, exists bool) {
	first, err := r.Cache("trees", prefixOf(r)+"0")
	name := fmt.Sprintf("%x.json", sha256.Sum256([]byte(key)))
	return filepath.Join(first, notesDir, name), err == nil && disk.Exists(filepath.Join(first, lockFile))
}

func dropOldest(folder string) {
	entries, _ := os.ReadDir(folder)
	if len(entries) <= maxNotes {
		return
	}
	var notes []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			notes = append(notes, info)
		}
	}
	slices.SortFunc(notes, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, note := range notes[:len(notes)/4] {
		_ = os.Remove(filepath.Join(folder, note.Name()))
	}
}
