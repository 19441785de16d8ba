package checktree

import (
	"context"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/manifest"
)

// manifestsOf digests what setup would install for those files. It only chooses among trees: whether setup runs is
// decided on the checked-out files.
func (t *Tree) manifestsOf(ctx context.Context, files git.OID) (string, error) {
	if t.setupCommand() == "" {
		return "", nil
	}
	blobs, err := t.job.Snapshot.Repo.Home.Trees().Blobs(ctx, files)
	return manifest.Digest(t.setupCommand(), blobs, func(string) string { return "" }), err
}

// choose switches to a free tree that already has the wanted install, if this one does not. Failing that, it switches
// to another free tree rather than overwrite an install that this command has used. A task that changes the
// dependencies, and its base, thus each keep their own install.
func (t *Tree) choose(manifests string) error {
	if manifests == "" || t.record.Manifests == manifests && !t.spoiled {
		return nil
	}
	var matching, others []string
	for n := range t.maxTrees() {
		path := folderPath(filepath.Dir(t.folder.path), t.job.Snapshot.Repo, n)
		other, found := disk.ReadNote[record](filepath.Join(path, recordFile))
		switch {
		case path == t.folder.path:
		case found && other.Manifests == manifests && !disk.Exists(filepath.Join(path, busyFile)):
			matching = append(matching, path)
		case t.held != nil && !t.spoiled:
			others = append(others, path)
		}
	}
	for _, path := range append(matching, others...) {
		if f, free, _ := makeFolder(path); free {
			t.folder.lock.Release()
			return t.enter(f)
		}
	}
	return nil
}
