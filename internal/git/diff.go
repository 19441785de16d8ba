package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Change is how one file differs between two trees. A moved file is a deletion and a creation.
type Change struct {
	Path             string
	Created, Deleted bool
	Added, Removed   int // lines; counted by DiffStat alone, and zero for a binary file
	LinkFrom, LinkTo OID // the commit, on a side where the path is a submodule
	Before, After    Entry
}

// Entry is a file or a symbolic link in a tree. It is zero where the tree has neither at that path.
type Entry struct {
	Blob    OID
	Symlink bool
}

func entryOf(mode, object string) Entry {
	if mode == LinkMode || mode == "000000" {
		return Entry{}
	}
	return Entry{Blob: OID(object), Symlink: mode == "120000"}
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
	args := append([]string{"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"}, formats...)
	records, err := t.in.Command(append(args, "--end-of-options", string(from), string(to), "--")...).Records(ctx)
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

// rawChange reads ":MODE MODE OID OID STATUS".
func rawChange(record, path string) Change {
	fields := strings.Fields(record[1:])
	change := Change{Path: path, Created: fields[4] == "A", Deleted: fields[4] == "D"}
	change.Before, change.After = entryOf(fields[0], fields[2]), entryOf(fields[1], fields[3])
	if fields[0] == LinkMode {
		change.LinkFrom = OID(fields[2])
	}
	if fields[1] == LinkMode {
		change.LinkTo = OID(fields[3])
	}
	return change
}

// Uncommitted is a file whose working or staged content is not HEAD's.
type Uncommitted struct {
	Path      string // ends in "/" for a repository nested in this one
	Untracked bool   // not in the index; true of ignored files too
	New       bool   // not in HEAD
	Ignored   bool
	Staged    bool
	Deleted   bool
	Conflict  bool
}

// Status returns every uncommitted file that is not ignored.
func (c Checkout) Status(ctx context.Context) ([]Uncommitted, error) { return c.status(ctx) }

// StatusOf returns the uncommitted files at or under the paths, ignored ones too.
func (c Checkout) StatusOf(ctx context.Context, paths ...string) ([]Uncommitted, error) {
	return c.status(ctx, append([]string{"--ignored=traditional", "--"}, literal(paths)...)...)
}

func (c Checkout) status(ctx context.Context, args ...string) ([]Uncommitted, error) {
	records, err := c.Command(append([]string{"status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none"}, args...)...).Records(ctx)
	if err != nil {
		return nil, err
	}
	files := make([]Uncommitted, len(records))
	for i, record := range records {
		code := record[:2]
		untracked := code == "??" || code == "!!"
		files[i] = Uncommitted{
			Path:      record[3:],
			Untracked: untracked,
			New:       untracked || strings.Contains(code, "A"),
			Ignored:   code == "!!",
			Staged:    !untracked && code[0] != ' ',
			Deleted:   strings.Contains(code, "D"),
			Conflict:  strings.Contains(code, "U") || code == "AA" || code == "DD",
		}
	}
	return files, nil
}

// Files returns the paths that are tracked, or untracked and not ignored, and that match the pathspecs.
func (c Checkout) Files(ctx context.Context, pathspecs ...string) ([]string, error) {
	return c.Command(append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}, pathspecs...)...).Records(ctx)
}

// Tracked returns the paths in the index at or under these.
func (c Checkout) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return c.Command(append([]string{"ls-files", "-z", "--"}, literal(paths)...)...).Records(ctx)
}

// Staged returns the paths at which the commit being made differs from parent,
// which is empty before the first commit.
func (c Checkout) Staged(ctx context.Context, parent OID) ([]string, error) {
	if parent == "" {
		return c.Command("ls-files", "-z").OnIndex(c.commitIndex()).Records(ctx)
	}
	return c.Command("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--ita-invisible-in-index", string(parent), "--").
		OnIndex(c.commitIndex()).Records(ctx)
}

// Changed returns the paths at which commit differs from parent, which is empty for a first commit.
func (t Trees) Changed(ctx context.Context, parent, commit OID) ([]string, error) {
	if parent == "" {
		return t.in.Command("ls-tree", "-r", "-z", "--name-only", string(commit)).Records(ctx)
	}
	return t.in.Command("diff-tree", "-r", "-z", "--name-only", "--no-renames", string(parent), string(commit), "--").Records(ctx)
}

// commitIndex returns the index that a hook must judge: `commit -a` and
// `commit PATH` stage into a file of their own.
func (c Checkout) commitIndex() string {
	index := os.Getenv("GIT_INDEX_FILE")
	if index == "" || filepath.IsAbs(index) {
		return index
	}
	return filepath.Join(c.Root, index)
}

// Ignored returns the ignored files, and in place of its files each folder that is ignored whole, ending in "/".
func (c Checkout) Ignored(ctx context.Context) ([]string, error) {
	records, err := c.Command("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching").Records(ctx)
	var ignored []string
	for _, record := range records {
		if name, found := strings.CutPrefix(record, "!! "); found {
			ignored = append(ignored, name)
		}
	}
	return ignored, err
}

// HidesFiles reports whether some file is marked assume-unchanged or skip-worktree, so that Status would miss an edit of it.
func (c Checkout) HidesFiles(ctx context.Context) (bool, error) {
	records, err := c.Command("ls-files", "-z", "-v").Records(ctx)
	return slices.ContainsFunc(records, func(record string) bool { return record[0] != 'H' }), err
}

const LinkMode = "160000"
