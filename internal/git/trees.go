package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Trees compares, merges and builds trees. No branch, index or working file changes.
type Trees struct{ in Checkout }

// Trees returns the repository's trees.
func (c Checkout) Trees() Trees { return Trees{c} }

// Holds reports whether a commit's files are exactly tree.
func (t Trees) Holds(ctx context.Context, commit, tree OID) bool {
	own, _, _ := t.in.Refs().Resolve(ctx, string(commit)+"^{tree}")
	return own == tree
}

// Diff returns the files that differ between two commits or trees.
func (t Trees) Diff(ctx context.Context, from, to OID) ([]Change, error) {
	return t.diff(ctx, from, to, "--raw")
}

// DiffStat is Diff with the lines counted.
func (t Trees) DiffStat(ctx context.Context, from, to OID) ([]Change, error) {
	return t.diff(ctx, from, to, "--raw", "--numstat")
}

func (t Trees) diff(ctx context.Context, from, to OID, formats ...string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	records, err := t.in.Command("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none").
		With(formats...).With("--end-of-options", string(from), string(to), "--").Records(ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for ; len(records) >= 2 && strings.HasPrefix(records[0], ":"); records = records[2:] {
		changes = append(changes, rawChange(records[0], records[1]))
	}
	// The counts follow the raw records, in the same order.
	for i, record := range records[:min(len(records), len(changes))] {
		counts := strings.SplitN(record, "\t", 3)
		changes[i].Added, _ = strconv.Atoi(counts[0])
		changes[i].Removed, _ = strconv.Atoi(counts[1])
	}
	return changes, nil
}

// Changed returns the paths at which commit differs from parent, which is empty for a first commit.
func (t Trees) Changed(ctx context.Context, parent, commit OID) ([]string, error) {
	if parent == "" {
		return t.in.Command("ls-tree", "-r", "-z", "--name-only", string(commit)).Records(ctx)
	}
	return t.in.Command("diff-tree", "-r", "-z", "--name-only", "--no-renames", string(parent), string(commit), "--").
		Records(ctx)
}

// WithWorkingFiles returns a commit's tree with those paths as the working files have them.
func (t Trees) WithWorkingFiles(ctx context.Context, commit OID, paths []string) (OID, error) {
	return t.editTree(ctx, commit, t.in.updateIndex(paths).AnyLineEnds())
}

// WithFiles returns a tree with these plain files in it.
func (t Trees) WithFiles(ctx context.Context, tree OID, files map[string][]byte) (OID, error) {
	if len(files) == 0 {
		return tree, nil
	}
	stage, err := t.in.staging(ctx, files)
	if err != nil {
		return "", err
	}
	return t.editTree(ctx, tree, stage)
}

// Blobs returns the object of each file of a tree or a commit, by its path.
func (t Trees) Blobs(ctx context.Context, tree OID) (map[string]OID, error) {
	records, err := t.in.Command("ls-tree", "-r", "-z", string(tree)).Records(ctx)
	blobs := make(map[string]OID, len(records))
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		blobs[path] = OID(strings.Fields(about)[2])
	}
	return blobs, err
}

// Without returns a tree less the files that match.
func (t Trees) Without(ctx context.Context, tree OID, matches func(path string) bool) (OID, error) {
	paths, err := t.Changed(ctx, "", tree)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !matches(path) })
	if err != nil || len(paths) == 0 {
		return tree, err
	}
	return t.editTree(ctx, tree, t.in.Command("update-index", "--force-remove", "-z", "--stdin").Paths(paths))
}

// Undoing returns the tree of next with the given changes, which next makes to base, taken back.
func (t Trees) Undoing(ctx context.Context, next, base OID, changes []Change) (OID, error) {
	var created, changed []string
	for _, change := range changes {
		if change.Created {
			created = append(created, change.Path)
		} else {
			changed = append(changed, change.Path)
		}
	}
	tree, _, err := t.in.Refs().Resolve(ctx, string(next)+"^{tree}")
	if err != nil {
		return "", err
	}
	if len(created) > 0 {
		remove := t.in.Command("update-index", "--force-remove", "-z", "--stdin").Paths(created)
		tree, err = t.editTree(ctx, tree, remove)
	}
	if err != nil || len(changed) == 0 {
		return tree, err
	}
	return t.editTree(ctx, tree, t.in.Command("reset", "--quiet", string(base)).Pathspecs(changed))
}

func (t Trees) editTree(ctx context.Context, tree OID, edit Call) (OID, error) {
	dir, err := os.MkdirTemp("", "notch-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	for _, k := range []Call{t.in.Command("read-tree", string(tree)), edit} {
		if err := k.OnIndex(index).WithoutHooks().Run(ctx); err != nil {
			return "", err
		}
	}
	return t.in.Command("write-tree").OnIndex(index).WithoutHooks().OID(ctx)
}
