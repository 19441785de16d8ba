package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Merge merges two commits without touching a checkout. clean is false on a conflict.
func (t Trees) Merge(ctx context.Context, a, b OID) (tree OID, clean bool, err error) {
	out, err := t.in.Command("merge-tree", "--write-tree", "--no-messages", string(a), string(b)).Output(ctx)
	if saidNo(err) && out != "" {
		return "", false, nil
	}
	return OID(strings.TrimSpace(out)), err == nil, err
}

// Transplant returns the tree that results when the change from base to tree is made on onto.
func (t Trees) Transplant(ctx context.Context, base, tree, onto OID) (result OID, clean bool, err error) {
	var sides [2]OID
	for i, content := range []OID{tree, onto + "^{tree}"} {
		sides[i], err = t.in.Command("commit-tree", "--no-gpg-sign", "-p", string(base), "-m", "side").
			With(string(content)).OID(ctx)
		if err != nil {
			return "", false, err
		}
	}
	return t.Merge(ctx, sides[0], sides[1])
}

// MergeWithConflicts merges two commits, and names the paths at which the tree holds a conflict.
func (t Trees) MergeWithConflicts(ctx context.Context, ours, theirs OID) (OID, []string, error) {
	records, err := t.in.Command("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z").
		With(string(ours), string(theirs)).Records(ctx)
	if len(records) == 0 || err != nil && !saidNo(err) {
		return "", nil, errors.Join(err, errors.New("the two sides cannot be merged"))
	}
	conflicts := slices.DeleteFunc(records[1:], func(path string) bool { return path == "" })
	if err == nil || len(conflicts) > 0 {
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

// Reverse returns onto less the change from before to after, and names the paths at which that conflicts.
// Each of the three is a commit or a tree.
func (t Trees) Reverse(ctx context.Context, before, after, onto OID) (OID, []string, error) {
	commits := t.in.Commits()
	base, err := commits.Write(ctx, after+"^{tree}", "base")
	if err != nil {
		return "", nil, err
	}
	var sides [2]OID
	for i, content := range []OID{onto, before} {
		sides[i], err = commits.Write(ctx, content+"^{tree}", "side", base)
		if err != nil {
			return "", nil, err
		}
	}
	return t.MergeWithConflicts(ctx, sides[0], sides[1])
}
