package checktree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/manifest"
)

// mostSampled bounds the look into the dependency folders, which is taken at each use, to some milliseconds.
const mostSampled = 3000

// sampleDependencies digests what the dependency folders of an install hold, from the top down. So it changes when a
// check adds or removes a package, and in a small install when it writes to any file.
func (t *Tree) sampleDependencies(made *install) string {
	queue := slices.DeleteFunc(slices.Sorted(maps.Keys(made.Made)), func(name string) bool {
		return !made.Made[name].Folder || !manifest.IsDependencies(t.Root(), name)
	})
	sum := sha256.New()
	for i := 0; i < len(queue) && i < mostSampled; i++ {
		now := t.stampAt(queue[i])
		fmt.Fprintf(sum, "%q %v\n", queue[i], now)
		if now.Folder && len(queue) < mostSampled {
			queue = append(queue, slices.DeleteFunc(t.children(queue[i]), isToolCache)...)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// isToolCache reports whether tools write there as they run, as to node_modules/.cache.
func isToolCache(name string) bool {
	base := path.Base(name)
	return base == bytecode || strings.HasPrefix(base, ".") && base != ".pnpm"
}
