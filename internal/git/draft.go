package git

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
)

// Draft is the content of a commit that is being put together, in an index of its own.
type Draft struct {
	in     Checkout
	folder string
}

// Draft begins with the files of a commit or a tree. The caller closes it.
func (t Trees) Draft(ctx context.Context, from OID) (*Draft, error) {
	return t.draft(ctx, from, func(*Draft) error { return nil })
}

// DraftInPlace is Draft for a draft that hooks will see. It starts from a copy of the checkout's index, so that git
// need not read every working file again, and does not take files outside a sparse checkout for deleted.
func (t Trees) DraftInPlace(ctx context.Context, from OID) (*Draft, error) {
	return t.draft(ctx, from, func(d *Draft) error {
		// git compares the index's own time with a file's to catch an edit made in the same instant.
		return disk.CopyWithTime(filepath.Join(t.in.GitDir, "index"), d.index())
	})
}

func (t Trees) draft(ctx context.Context, from OID, seed func(*Draft) error) (*Draft, error) {
	folder, err := os.MkdirTemp("", "notch-draft-")
	if err != nil {
		return nil, err
	}
	d := &Draft{in: t.in, folder: folder}
	err = seed(d)
	if err == nil {
		err = d.command("read-tree", "--reset", string(from)).Run(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close removes the index.
func (d *Draft) Close() { _ = os.RemoveAll(d.folder) }

func (d *Draft) index() string { return filepath.Join(d.folder, "index") }

func (d *Draft) command(args ...string) Call {
	return d.in.Command(args...).OnIndex(d.index()).WithoutHooks()
}

// Apply sets each changed path to its content after the change.
func (d *Draft) Apply(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	entries := make([]string, len(changes))
	for i, change := range changes {
		entries[i] = change.to + "\t" + change.Path
	}
	return d.command("update-index", "-z", "--index-info").Paths(entries).Run(ctx)
}

// Put adds files as `git add` would if the checkout had them: through its filters, and with the modes that it has.
func (d *Draft) Put(ctx context.Context, files map[string][]byte) error {
	standIn := filepath.Join(d.folder, "files")
	for name, data := range files {
		mode := fs.FileMode(0o600)
		if info, err := os.Stat(filepath.Join(d.in.Root, name)); err == nil {
			mode |= info.Mode().Perm()
		}
		file := filepath.Join(standIn, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, mode); err != nil {
			return err
		}
	}
	return d.command("update-index", "--add", "--replace", "-z", "--stdin").Paths(slices.Sorted(maps.Keys(files))).
		WithEnv("GIT_DIR="+d.in.GitDir, "GIT_WORK_TREE="+standIn).WithConfig("core.fsmonitor=false").
		AnyLineEnds().Run(ctx)
}

// Tree writes what the draft holds now.
func (d *Draft) Tree(ctx context.Context) (OID, error) { return d.command("write-tree").OID(ctx) }
