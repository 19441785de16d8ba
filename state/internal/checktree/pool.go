package checktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
)

// The cache has one folder for each check tree, trees/DIGEST-NUMBER, which holds:
const (
	lockFile   = "notch.lock"  // locked by whoever uses the tree; its time is that of the last use
	ownerFile  = "repository"  // the path of the repository's git directory
	busyFile   = "busy"        // there while the tree is being changed, and so after a kill
	recordFile = "record.json" // a record
	indexDir   = "indexes"     // git's index of the tree, and one for each submodule
	savedDir   = "saved"       // what setup wrote, to be put back if a check changes it
	filesDir   = "files"       // the folder of the checkout, which is named as home is
)

// lifetime is how long an unused tree stays.
const lifetime = 14 * 24 * time.Hour

// folder is one check tree's place in the cache, locked.
type folder struct {
	path string
	lock disk.Lock
}

func (f folder) file(elements ...string) string {
	return filepath.Join(append([]string{f.path}, elements...)...)
}

// root returns the folder of the checkout.
func (f folder) root(r *repo.Repo) string { return f.file(filesDir, projectName(r)) }

// projectName is home's name, in letters that no tool has to quote or escape.
func projectName(r *repo.Repo) string {
	plain := regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(filepath.Base(r.Home.Root), "-")
	plain = strings.TrimLeft(plain, ".-")
	if plain == "" {
		return "project"
	}
	return plain[:min(len(plain), 100)]
}

// prefixOf returns the prefix that the names of this repository's check tree folders share.
func prefixOf(r *repo.Repo) string {
	sum := sha256.Sum256([]byte(r.Home.Root))
	return fmt.Sprintf("%x-", sum[:6])
}

// Folder returns the folder of the cache that holds the check trees.
func Folder(r *repo.Repo) (string, error) {
	trees, err := r.Cache("trees")
	if _, inside := disk.Within(r.Home.Root, trees); err == nil && inside {
		return "", fmt.Errorf("%s lies in the repository, whose files a check there would find", filepath.Dir(trees))
	}
	return trees, err
}

// takeFolder locks the first free one of the repository's few folders, and waits if none is.
func takeFolder(ctx context.Context, r *repo.Repo, maxTrees int) (folder, error) {
	trees, err := Folder(r)
	if err != nil {
		return folder{}, err
	}
	defer r.StartPulse("waiting for a check tree, since other checks of this repository are running").Stop()
	var taken folder
	err = runner.Await(ctx, func() (bool, error) {
		for n := range maxTrees {
			f, free, err := makeFolder(folderPath(trees, r, n))
			if free || err != nil {
				taken = f
				return free, err
			}
		}
		return false, nil
	})
	return taken, err
}

func folderPath(trees string, r *repo.Repo, n int) string {
	return filepath.Join(trees, prefixOf(r)+strconv.Itoa(n))
}

// makeFolder keeps other users out, since a tree holds copied secrets, and what git-crypt has decrypted.
func makeFolder(path string) (f folder, free bool, err error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return f, false, err
	}
	return tryFolder(path)
}

func tryFolder(path string) (f folder, free bool, err error) {
	lock, free, err := disk.TryLock(filepath.Join(path, lockFile))
	return folder{path: path, lock: lock}, free, err
}

// markUsed starts the folder's lifetime anew.
func (f folder) markUsed(r *repo.Repo) error {
	if owner, _ := os.ReadFile(f.file(ownerFile)); string(owner) != r.Home.CommonDir {
		if err := disk.Replace(f.file(ownerFile), []byte(r.Home.CommonDir)); err != nil {
			return err
		}
	}
	return os.Chtimes(f.file(lockFile), time.Now(), time.Now())
}

// empty deletes the tree. The record goes first, so that what a kill leaves is not trusted.
func (f folder) empty() error {
	for _, name := range []string{recordFile, indexDir, savedDir, filesDir} {
		if err := disk.RemoveAll(f.file(name)); err != nil {
			return err
		}
	}
	return nil
}

// hasExpired reports whether a folder has long been unused, or has lost its repository.
func hasExpired(path string) bool {
	used, err := os.Stat(filepath.Join(path, lockFile))
	if err != nil {
		return false
	}
	owner, err := os.ReadFile(filepath.Join(path, ownerFile))
	return time.Since(used.ModTime()) > lifetime || err == nil && !disk.Exists(string(owner))
}

// folders returns the folders that are the repository's own, and those of any repository that have expired.
// Whatever else lies in the cache is not notch's to delete.
func folders(r *repo.Repo) (own, expired []string) {
	trees, err := r.Cache("trees")
	if err != nil {
		return nil, nil
	}
	entries, _ := os.ReadDir(trees)
	for _, entry := range entries {
		path := filepath.Join(trees, entry.Name())
		owner, _ := os.ReadFile(filepath.Join(path, ownerFile))
		switch {
		case !entry.IsDir() || !disk.Exists(filepath.Join(path, lockFile)):
		case hasExpired(path):
			expired = append(expired, path)
		case string(owner) == r.Home.CommonDir:
			own = append(own, path)
		}
	}
	return own, expired
}

// remove deletes those of the folders that nobody is using, and returns how many.
func remove(paths []string) (removed int, err error) {
	for _, path := range paths {
		f, free, err := tryFolder(path)
		if err != nil {
			return removed, err
		}
		if !free {
			continue
		}
		err = f.empty()
		if err == nil {
			err = disk.RemoveAll(path)
		}
		f.lock.Release()
		if err != nil {
			return removed, err
		}
		removed++
	}
	return removed, nil
}

// Clear deletes the repository's check trees, and any other's that have expired, but none that is in use.
// It returns how many it deleted.
func Clear(r *repo.Repo) (int, error) {
	own, expired := folders(r)
	return remove(append(own, expired...))
}
