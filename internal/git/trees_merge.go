package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Pick applies the difference between from and to on top of onto, as a cherry-pick does. It returns the resulting tree
// and the paths that conflict. to and onto may be trees.
func (t Trees) Pick(ctx context.Context, from, to, onto OID) (_ OID, conflicts []string, err error) {
	var sides [2]OID
	for i, content := range []OID{to, onto} {
		sides[i], err = t.in.Commits().Write(ctx, content+"^{tree}", "side", from)
		if err != nil {
			return "", nil, err
		}
	}
	return t.MergeWithConflicts(ctx, sides[0], sides[1])
}

// Transplant is Pick for a caller that needs a clean result. On a conflict it returns no tree.
func (t Trees) Transplant(ctx context.Context, from, to, onto OID) (result OID, clean bool, err error) {
	result, conflicts, err := t.Pick(ctx, from, to, onto)
	if err != nil || len(conflicts) > 0 {
		return "", false, err
	}
	return result, true, nil
}

// MergeWithConflicts merges two commits, and names the paths at which the tree holds a conflict.
func (t Trees) MergeWithConflicts(ctx context.Context, ours, theirs OID) (OID, []string, error) {
	records, err := t.in.Command("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z").
		With(string(ours), string(theirs)).Records(ctx)
	if len(records) == 0 || err != nil && !exitedWithOne(err) {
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

// Reverse takes the difference between before and after back out of onto, as a revert does. It returns the resulting
// tree and the paths that conflict. Each argument is a commit or a tree.
func (t Trees) Reverse(ctx context.Context, before, after, onto OID) (OID, []string, error) {
	base, err := t.in.Commits().Write(ctx, after+"^{tree}", "base")
	if err != nil {
		return "", nil, err
	}
	return t.Pick(ctx, base, onto, before)
}
