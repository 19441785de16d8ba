package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/disk"
)

// Commit is a commit of some paths alone. Whatever else is staged stays staged.
type Commit struct {
	Message string
	Paths   []string
	// New lists the paths that are not in the index yet. If it is nil, CommitPaths asks git.
	New []string `json:"-"`
	// Hooks says whether the user's hooks run. The commit is signed as the user's config says either way.
	Hooks bool
}

// CommitPaths commits the working content of the paths, ignored or not. When it
// fails, the index is left as it was.
func (c Checkout) CommitPaths(ctx context.Context, commit Commit) (err error) {
	fresh := commit.New
	if fresh == nil {
		fresh, err = c.untracked(ctx, commit.Paths)
		if err != nil {
			return err
		}
	}
	add := c.Command("update-index", "--add", "--replace", "-z", "--stdin").Paths(fresh)
	k := c.Command("commit", "--quiet", "--only", "--cleanup=whitespace", "--message", withoutControls(commit.Message)).
		Pathspecs(commit.Paths)
	if commit.Hooks {
		k = k.Interruptible()
	} else {
		add = add.AnyLineEnds()
		k = k.AnyLineEnds().WithoutHooks()
	}
	if len(fresh) > 0 {
		if err := add.Run(ctx); err != nil {
			return err
		}
	}
	err = k.Run(ctx)
	if err != nil && len(fresh) > 0 {
		_ = c.Command("update-index", "--force-remove", "-z", "--stdin").Paths(fresh).Run(ctx)
	}
	return err
}

// untracked returns those of the paths that exist and are not in the index.
func (c Checkout) untracked(ctx context.Context, paths []string) ([]string, error) {
	// Past a few paths it is quicker, and safe for the command line, to list the whole index.
	filter := paths
	if len(paths) > 100 {
		filter = nil
	}
	tracked, err := c.Tracked(ctx, filter...)
	slices.Sort(tracked)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(tracked, path)
		return found || !disk.Exists(filepath.Join(c.Root, path))
	}), err
}

// CommitTree stages exactly tree and commits it through the user's hooks. The working files are not touched.
func (c Checkout) CommitTree(ctx context.Context, tree OID, message string, hooks Hooks) error {
	if err := c.Command("read-tree", "--reset", string(tree)).Run(ctx); err != nil {
		return err
	}
	// git takes a commit for empty if it only moves a submodule that has `ignore = all`.
	commit := c.Command("commit", "--quiet", "--allow-empty", "--cleanup=whitespace",
		"--message", withoutControls(message))
	return hooks.on(commit).Interruptible().Run(ctx)
}

// withoutControls keeps a plan's text from steering the terminal of whoever reads the history.
func withoutControls(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, message)
}

// Restore makes the working files of a fresh checkout those of tree, as uncommitted changes.
func (c Checkout) Restore(ctx context.Context, tree OID) error {
	if err := c.Command("read-tree", "--reset", "-u", string(tree)).Run(ctx); err != nil {
		return err
	}
	return c.Command("reset", "--quiet").WithoutHooks().Run(ctx)
}

// Undo takes back, in the working files alone, the changes that were made since tree.
func (c Checkout) Undo(ctx context.Context, tree OID, changes []Change) error {
	var restore []string
	for _, change := range changes {
		if !change.Created {
			restore = append(restore, change.Path)
		} else if err := os.Remove(filepath.Join(c.Root, change.Path)); err != nil {
			return err
		}
	}
	if len(restore) == 0 {
		return nil
	}
	return c.Command("restore", "--quiet", "--worktree", "--overlay", "--source="+string(tree)).
		Pathspecs(restore).WithoutHooks().Run(ctx)
}

// updateIndex returns the call that puts the paths into an index as the working files have them.
func (c Checkout) updateIndex(paths []string) Call {
	return c.Command("update-index", "--add", "--remove", "--replace", "-z", "--stdin").Paths(paths)
}

// staging stores the files, and returns the call that puts them into an index. A file keeps the mode of its entry
// among those listed, as `ls-files --stage` prints them.
func (c Checkout) staging(ctx context.Context, files map[string][]byte, listed ...string) (Call, error) {
	modes := map[string]string{}
	for _, entry := range listed {
		_, path, _ := strings.Cut(entry, "\t")
		modes[path] = modeOf(entry)
	}
	var entries []string
	for path, data := range files {
		blob, err := c.storeBlob(ctx, data)
		if err != nil {
			return Call{}, err
		}
		mode := cmp.Or(modes[path], "100644")
		entries = append(entries, fmt.Sprintf("%s %s\t%s", mode, blob, path))
	}
	return c.Command("update-index", "--add", "-z", "--index-info").Paths(entries), nil
}

func (c Checkout) storeBlob(ctx context.Context, data []byte) (OID, error) {
	return c.Command("hash-object", "-w", "--no-filters", "--stdin").input(string(data)).OID(ctx)
}
