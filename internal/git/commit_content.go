package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ContentCommit is a commit of some files as given, whatever the working files hold.
type ContentCommit struct {
	Message string
	// Onto is the commit that HEAD must still be.
	Onto OID
	// Committed is what the commit holds at each path, and Staged what the index holds afterwards.
	Committed, Staged map[string][]byte
}

// CommitContent makes the commit with no hooks, signed as the user's are. When it fails, the index is left as it was.
// The index changes first, so that a kill never leaves the commit's undoing staged.
func (c Checkout) CommitContent(ctx context.Context, commit ContentCommit) error {
	var paths []string
	for path := range commit.Staged {
		paths = append(paths, path)
	}
	before, err := c.Command("ls-files", "--stage", "-z", "--").With(literal(paths)...).Records(ctx)
	if err != nil {
		return err
	}
	made, err := c.writeContent(ctx, commit, before)
	if err != nil {
		return err
	}
	staged, err := c.entries(ctx, commit.Staged, before)
	if err != nil {
		return err
	}
	stage := c.Command("update-index", "--add", "-z", "--index-info").WithoutHooks()
	if err := stage.Paths(staged).Run(ctx); err != nil {
		return err
	}
	err = c.Command("update-ref", "-m", "commit: "+subject(plain(commit.Message)), "HEAD", string(made),
		string(commit.Onto)).WithoutHooks().Run(ctx)
	if err != nil {
		_ = stage.Paths(before).Run(ctx) // The first failure is the one to report.
		return err
	}
	// git would otherwise take the files for changed until it next looks at them.
	_ = c.Command("add", "--refresh").Pathspecs(paths).WithoutHooks().Run(ctx)
	return nil
}

func (c Checkout) writeContent(ctx context.Context, commit ContentCommit, listed []string) (OID, error) {
	folder, err := os.MkdirTemp("", "notch-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	aside := func(args ...string) Call {
		return c.Command(args...).OnIndex(filepath.Join(folder, "index")).WithoutHooks()
	}
	entries, err := c.entries(ctx, commit.Committed, listed)
	if err != nil {
		return "", err
	}
	if err := aside("read-tree", string(commit.Onto)).Run(ctx); err != nil {
		return "", err
	}
	if err := aside("update-index", "--add", "-z", "--index-info").Paths(entries).Run(ctx); err != nil {
		return "", err
	}
	tree, err := aside("write-tree").OID(ctx)
	if err != nil {
		return "", err
	}
	return c.Commits().WriteSigned(ctx, tree, commit.Message, commit.Onto)
}

// entries stores the files, and returns their lines for an index. Each keeps the mode that it is listed with.
func (c Checkout) entries(ctx context.Context, files map[string][]byte, listed []string) ([]string, error) {
	var entries []string
	for path, data := range files {
		blob, err := c.Command("hash-object", "-w", "--no-filters", "--stdin").input(string(data)).OID(ctx)
		if err != nil {
			return nil, err
		}
		mode := "100644"
		for _, entry := range listed {
			if strings.HasSuffix(entry, "\t"+path) {
				mode, _, _ = strings.Cut(entry, " ")
			}
		}
		entries = append(entries, fmt.Sprintf("%s %s\t%s", mode, blob, path))
	}
	return entries, nil
}
