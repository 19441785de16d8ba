package checktree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/manifest"
)

// digestDependencies returns a digest that changes when a check adds, removes or writes any file in an install's
// dependency folders. It runs at each use of the tree, so the folders of each depth are read in parallel.
func (t *Tree) digestDependencies(made *install) string {
	level := slices.DeleteFunc(slices.Sorted(maps.Keys(made.Made)), func(name string) bool {
		return !made.Made[name].Folder || !manifest.IsDependencies(t.Root(), name)
	})
	if len(level) == 0 {
		return ""
	}
	sum := sha256.New()
	for len(level) > 0 {
		digests, below := make([][]byte, len(level)), make([][]string, len(level))
		workers := runtime.GOMAXPROCS(0)
		var wg sync.WaitGroup
		for first := range workers {
			wg.Go(func() {
				for i := first; i < len(level); i += workers {
					digests[i], below[i] = t.digestFolder(level[i])
				}
			})
		}
		wg.Wait()
		sum.Write(slices.Concat(digests...))
		level = slices.Concat(below...)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// digestFolder digests one folder's entries, and returns the folders among them.
func (t *Tree) digestFolder(folder string) (digest []byte, folders []string) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %v\n", folder, t.stampAt(folder))
	if !disk.IsFolder(t.path(folder)) {
		return sum.Sum(nil), nil // a link may lead out of the tree
	}
	entries, _ := os.ReadDir(t.path(folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case isToolCache(name):
		case entry.IsDir():
			folders = append(folders, name)
		default:
			fmt.Fprintf(sum, "%q %v\n", name, t.stampAt(name))
		}
	}
	return sum.Sum(nil), folders
}

// isToolCache reports whether tools write there as they run, as to node_modules/.cache.
func isToolCache(name string) bool {
	base := path.Base(name)
	return base == bytecode || strings.HasPrefix(base, ".") && base != ".pnpm" && base != ".bin"
}
