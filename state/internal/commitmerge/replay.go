package commitmerge

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
)

// Replay rebases onto the commit onto those commits of ours that are not reachable from merged. It returns "" on a
// conflict. Like git, it drops merge commits, except one that landed a task.
func (m Merger) Replay(ctx context.Context, ours, onto git.OID, merged []git.OID) (git.OID, error) {
	home := m.Repo.Home
	nodes, err := home.Commits().Beyond(ctx, ours, merged...)
	if err != nil {
		return "", err
	}
	// last is the parents that a merge would have if it landed the commit copied last: that commit's parent, and the
	// commit. under is the parent of the copy.
	var last []git.OID
	var under git.OID
	for _, node := range nodes {
		switch {
		case len(node.Parents) == 0:
			return "", nil
		case slices.Equal(node.Parents, last):
			onto, err = home.Commits().Copy(ctx, node.Commit, onto+"^{tree}", under, onto)
		case !node.IsMerge():
			under, last = onto, nil
			onto, err = m.copyOnto(ctx, node, onto)
			if onto != under {
				last = []git.OID{node.Parents[0], node.Commit}
			}
		}
		if err != nil || onto == "" {
			return "", err
		}
	}
	return onto, nil
}

// copyOnto cherry-picks a commit. It returns onto itself if that already has the change, and "" on a conflict.
func (m Merger) copyOnto(ctx context.Context, node git.Node, onto git.OID) (git.OID, error) {
	home := m.Repo.Home
	tree, clean, err := m.transplant(ctx, node.Parents[0], node.Commit, onto)
	if err != nil || !clean {
		return "", err
	}
	wasEmpty := len(home.PathsBetween(ctx, node.Parents[0], node.Commit)) == 0
	if home.Trees().Holds(ctx, onto, tree) && !wasEmpty {
		return onto, nil
	}
	return home.Commits().Copy(ctx, node.Commit, tree, onto)
}

// transplant returns the files of onto with the change from one commit to another.
func (m Merger) transplant(ctx context.Context, from, to, onto git.OID) (tree git.OID, clean bool, err error) {
	home := m.Repo.Home
	tree, conflicts, err := home.Trees().Pick(ctx, from, to, onto)
	if err != nil {
		return "", false, err
	}
	state, err := m.State(ctx, from, to, onto)
	if err != nil {
		return "", false, err
	}
	isUnsettled := func(file string) bool { return state.Files[file] == nil }
	if len(state.Conflicts) > 0 || slices.ContainsFunc(conflicts, isUnsettled) {
		return "", false, nil
	}
	tree, err = home.Trees().WithFiles(ctx, tree, state.Files)
	return tree, err == nil, err
}
