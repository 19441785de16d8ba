package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/salvage"
	"github.com/notch/notch/state/internal/spare"
	"github.com/notch/notch/state/internal/store"
)

// shelf holds the installed dependencies of the last worktree that was removed. It is not in the cache folder, which is
// often on another file system, where they would have to be copied.
func shelf(r *repo.Repo) string { return r.Private("spare") }

// ClearSpare deletes the install that waits for the next worktree.
func ClearSpare(r *repo.Repo) error { return disk.RemoveAll(shelf(r)) }

func spareTree(tree git.Checkout) spare.Tree { return spare.Tree{Root: tree.Root, GitDir: tree.GitDir} }

// surveyIfFresh returns nil if the worktree has anything besides a commit of home and the copied files. What setup
// makes in such a tree may be specific to the task or incomplete, so it cannot be shared.
func surveyIfFresh(ctx context.Context, s *store.Snapshot, tree git.Checkout, saved local.State) (*spare.Fresh, error) {
	ignored, ignoredErr := uncommittedFiles(ctx, tree, saved)
	uncommitted, statusErr := Uncommitted(ctx, tree)
	head, headErr := tree.Head(ctx)
	if err := errors.Join(ignoredErr, statusErr, headErr); err != nil {
		return nil, err
	}
	isOwn := func(name string) bool {
		then, known := saved.Scratch[name]
		return !known || then.Origin != local.CopiedIn || then.IsEdited(tree.Root, name)
	}
	if slices.ContainsFunc(filesAmong(tree.Root, slices.Concat(ignored, uncommitted)), isOwn) {
		return nil, nil
	}
	if !s.Repo.Home.Commits().Contains(ctx, "HEAD", head.Commit) {
		return nil, nil
	}
	return spare.Survey(spareTree(tree), s.Settings.Checks.Setup), nil
}

// filesAmong expands each folder other than a cache into its files, since git lists an ignored folder without its
// content.
func filesAmong(root string, names []string) []string {
	var files []string
	for _, name := range names {
		entries, _ := os.ReadDir(filepath.Join(root, name))
		if len(entries) == 0 || !disk.IsFolder(filepath.Join(root, name)) || salvage.IsCache(root, name) {
			files = append(files, name)
			continue
		}
		for _, entry := range entries {
			files = append(files, filesAmong(root, []string{path.Join(name, entry.Name())})...)
		}
	}
	return files
}

// install runs setup, unless the tree is fresh and can have the same install from another.
func install(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, fresh *spare.Fresh,
) (reply.Check, error) {
	setup := evidence.Check{Name: evidence.CheckSetup, Command: s.Settings.Checks.Setup}
	if fresh != nil && fresh.Take(ctx, shelf(s.Repo), otherTrees(s.Repo, tree)) {
		return reply.CheckOf(evidence.Result{Check: setup.Masked(), Reused: true}), nil
	}
	if err := spare.Forget(spareTree(tree)); err != nil {
		return reply.Check{}, err
	}
	run, err := runner.Run(ctx, s, tree, id, setup, s.Settings, 0)
	if fresh != nil && err == nil && run.Recorded.Outcome() == evidence.Passed {
		fresh.Record()
	}
	return run.Report, err
}

func otherTrees(r *repo.Repo, own git.Checkout) []spare.Tree {
	var trees []spare.Tree
	for _, record := range r.Home.WorktreeRecords() {
		if root, known := git.RootOf(record); known && root != own.Root {
			trees = append(trees, spare.Tree{Root: root, GitDir: record})
		}
	}
	return trees
}
