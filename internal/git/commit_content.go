package git

import (
	"context"
	"maps"
	"slices"
)

// ContentCommit describes a commit whose files' content is given, and not read from the working tree.
type ContentCommit struct {
	Message string
	// Onto is the commit that HEAD must still be.
	Onto OID
	// Committed is what the commit holds at each path, and Staged what the index holds afterwards.
	Committed, Staged map[string][]byte
}

// CommitContent makes the commit without hooks, and signs it if the user's config says so. On failure the index is left
// as it was. The index is updated before HEAD, so that a kill in between never leaves a revert of the commit staged.
func (c Checkout) CommitContent(ctx context.Context, commit ContentCommit) error {
	paths := slices.Collect(maps.Keys(commit.Staged))
	before, err := c.Command("ls-files", "--stage", "-z", "--").With(literal(paths)...).Records(ctx)
	if err != nil {
		return err
	}
	made, err := c.writeContent(ctx, commit, before)
	if err != nil {
		return err
	}
	stage, err := c.staging(ctx, commit.Staged, before...)
	if err != nil {
		return err
	}
	stage = stage.WithoutHooks()
	if err := stage.Run(ctx); err != nil {
		return err
	}
	err = c.Command("update-ref", "-m", "commit: "+subject(withoutControls(commit.Message)), "HEAD", string(made),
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
	stage, err := c.staging(ctx, commit.Committed, listed...)
	if err != nil {
		return "", err
	}
	tree, err := c.Trees().editTree(ctx, commit.Onto, stage)
	if err != nil {
		return "", err
	}
	return c.Commits().WriteSigned(ctx, tree, commit.Message, commit.Onto)
}
