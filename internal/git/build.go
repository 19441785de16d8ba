package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// These calls make trees and commits off to the side: no branch, index or working file changes.

// CommitOn writes a commit of the tree, or with no tree an empty one.
func (c Checkout) CommitOn(tree OID, message string, parents ...OID) (_ OID, err error) {
	if tree == "" {
		if tree, err = c.git("mktree").oid(); err != nil {
			return "", err
		}
	}
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return c.git(append(args, string(tree))...).input(plain(message) + "\n").oid()
}

// TreeWithWorking returns a commit's tree with those paths as the working files have them.
func (c Checkout) TreeWithWorking(commit OID, paths []string) (OID, error) {
	return c.editTree(commit, c.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin").anyLineEnds().paths(paths))
}

// TreeWith returns a tree with these plain files in it.
func (c Checkout) TreeWith(tree OID, files map[string][]byte) (OID, error) {
	if len(files) == 0 {
		return tree, nil
	}
	stage, err := c.staging(files)
	if err != nil {
		return "", err
	}
	return c.editTree(tree, stage)
}

// staging returns the call that puts the files into an index.
func (c Checkout) staging(files map[string][]byte) (call, error) {
	var entries []string
	for path, data := range files {
		blob, err := c.git("hash-object", "-w", "--no-filters", "--stdin").input(string(data)).oid()
		if err != nil {
			return call{}, err
		}
		entries = append(entries, fmt.Sprintf("100644 %s\t%s", blob, path))
	}
	return c.git("update-index", "--add", "-z", "--index-info").paths(entries), nil
}

func (c Checkout) editTree(tree OID, edit call) (OID, error) {
	dir, err := os.MkdirTemp("", "notch-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	for _, k := range []call{c.git("read-tree", string(tree)), edit} {
		if err := k.onIndex(index).withoutHooks().run(); err != nil {
			return "", err
		}
	}
	return c.git("write-tree").onIndex(index).withoutHooks().oid()
}

// MergeWithConflicts merges two commits, and names the paths at which the tree holds a conflict.
func (c Checkout) MergeWithConflicts(ours, theirs OID) (OID, []string, error) {
	records, err := c.git("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", string(ours), string(theirs)).records()
	if len(records) == 0 || err != nil && !saidNo(err) {
		return "", nil, errors.Join(err, errors.New("the two sides cannot be merged"))
	}
	if conflicts := slices.DeleteFunc(records[1:], func(path string) bool { return path == "" }); err == nil || len(conflicts) > 0 {
		return OID(records[0]), conflicts, nil
	}
	return OID(records[0]), []string{"a folder that both sides renamed"}, nil
}

// MergeText merges two versions of a text. Where they conflict, the result holds the markers.
func (c Checkout) MergeText(base, ours, theirs []byte) (merged []byte, clean bool, err error) {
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
	out, err := c.git(args...).output()
	if _, conflicts := errors.AsType[*Error](err); conflicts {
		return []byte(out), false, nil
	}
	return []byte(out), err == nil, err
}
