package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// These calls make trees and commits off to the side: no branch, index or working file changes.

// Write writes a commit of the tree, or with no tree an empty one.
func (h Commits) Write(ctx context.Context, tree OID, message string, parents ...OID) (_ OID, err error) {
	if tree == "" {
		if tree, err = h.in.Command("mktree").Oid(ctx); err != nil {
			return "", err
		}
	}
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return h.in.Command(append(args, string(tree))...).input(plain(message) + "\n").Oid(ctx)
}

// WithWorkingFiles returns a commit's tree with those paths as the working files have them.
func (t Trees) WithWorkingFiles(ctx context.Context, commit OID, paths []string) (OID, error) {
	return t.editTree(ctx, commit, t.in.Command("update-index", "--add", "--remove", "--replace", "-z", "--stdin").AnyLineEnds().Paths(paths))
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

// staging returns the call that puts the files into an index.
func (c Checkout) staging(ctx context.Context, files map[string][]byte) (Call, error) {
	var entries []string
	for path, data := range files {
		blob, err := c.Command("hash-object", "-w", "--no-filters", "--stdin").input(string(data)).Oid(ctx)
		if err != nil {
			return Call{}, err
		}
		entries = append(entries, fmt.Sprintf("100644 %s\t%s", blob, path))
	}
	return c.Command("update-index", "--add", "-z", "--index-info").Paths(entries), nil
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
	return t.in.Command("write-tree").OnIndex(index).WithoutHooks().Oid(ctx)
}

// MergeWithConflicts merges two commits, and names the paths at which the tree holds a conflict.
func (t Trees) MergeWithConflicts(ctx context.Context, ours, theirs OID) (OID, []string, error) {
	records, err := t.in.Command("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", string(ours), string(theirs)).Records(ctx)
	if len(records) == 0 || err != nil && !saidNo(err) {
		return "", nil, errors.Join(err, errors.New("the two sides cannot be merged"))
	}
	if conflicts := slices.DeleteFunc(records[1:], func(path string) bool { return path == "" }); err == nil || len(conflicts) > 0 {
		return OID(records[0]), conflicts, nil
	}
	return OID(records[0]), []string{"a folder that both sides renamed"}, nil
}

// MergeText merges two versions of a text. Where they conflict, the result holds the markers.
func (t Trees) MergeText(ctx context.Context, base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp("", "notch-merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout", "-L", "ours", "-L", "base", "-L", "theirs"}
	for i, text := range [][]byte{ours, base, theirs} {
		args = append(args, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(args[len(args)-1], text, 0o600); err != nil {
			return nil, false, err
		}
	}
	out, err := t.in.Command(args...).Output(ctx)
	if _, conflicts := errors.AsType[*Error](err); conflicts {
		return []byte(out), false, nil
	}
	return []byte(out), err == nil, err
}

// Undoing returns the files of next, less some of the changes that it makes to base.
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
	if err == nil && len(created) > 0 {
		tree, err = t.editTree(ctx, tree, t.in.Command("update-index", "--force-remove", "-z", "--stdin").Paths(created))
	}
	if err == nil && len(changed) > 0 {
		tree, err = t.editTree(ctx, tree, t.in.Command("reset", "--quiet", string(base)).Pathspecs(changed))
	}
	return tree, err
}
