package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
)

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
	records, err := c.Command("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").
		With("--ignore-submodules=none").With(args...).Records(ctx)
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
	return c.Command("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--").
		With(pathspecs...).Records(ctx)
}

// Tracked returns the paths in the index at or under these.
func (c Checkout) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return c.Command("ls-files", "-z", "--").With(literal(paths)...).Records(ctx)
}

// Staged returns the paths at which the commit being made differs from parent,
// which is empty before the first commit.
func (c Checkout) Staged(ctx context.Context, parent OID) ([]string, error) {
	if parent == "" {
		return c.Command("ls-files", "-z").OnIndex(c.commitIndex()).Records(ctx)
	}
	return c.Command("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--ita-invisible-in-index").
		With(string(parent), "--").OnIndex(c.commitIndex()).Records(ctx)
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
	records, err := c.Command("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").
		With("--ignored=matching").Records(ctx)
	var ignored []string
	for _, record := range records {
		if name, found := strings.CutPrefix(record, "!! "); found {
			ignored = append(ignored, name)
		}
	}
	return ignored, err
}

// HidesFiles reports whether any file is marked assume-unchanged or skip-worktree, so that Status would miss its edits.
func (c Checkout) HidesFiles(ctx context.Context) (bool, error) {
	records, err := c.Command("ls-files", "-z", "-v").Records(ctx)
	return slices.ContainsFunc(records, func(record string) bool { return record[0] != 'H' }), err
}

// Unwatched returns the working files that are marked assume-unchanged or skip-worktree, whose edits Status misses.
func (c Checkout) Unwatched(ctx context.Context) ([]string, error) {
	records, err := c.Command("ls-files", "-z", "-v").Records(ctx)
	var names []string
	for _, record := range records {
		tag, name, _ := strings.Cut(record, " ")
		if strings.ContainsAny(tag, "Ssh") && disk.Exists(filepath.Join(c.Root, name)) {
			names = append(names, name)
		}
	}
	return names, err
}
