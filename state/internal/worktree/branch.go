package worktree

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/repo"
)

// FreeBranch returns the name for a task's branch: the usual one, or a spare where a branch of the user's, such as
// impl, is in its way. A name that an earlier claim gave it stays, since the work is there.
func FreeBranch(ctx context.Context, r *repo.Repo, usual, earlier string) (string, error) {
	branches, err := r.Home.Refs().Branches(ctx)
	if err != nil {
		return "", err
	}
	if flow.UsualBranch(earlier) == usual && !clashesWithBranch(earlier, branches) {
		return earlier, nil
	}
	if spare := flow.SpareBranch(usual, 1); branches[spare] != "" && branches[usual] == "" {
		return spare, nil
	}
	name := usual
	for n := 1; clashesWithBranch(name, branches); n++ {
		name = flow.SpareBranch(usual, n)
	}
	return name, nil
}

// clashesWithBranch reports whether git would refuse the name: no branch may be a folder of another.
// Case is ignored, as some file systems ignore it.
func clashesWithBranch(name string, branches map[string]git.OID) bool {
	folder := strings.ToLower(name) + "/"
	for branch := range branches {
		other := strings.ToLower(branch) + "/"
		if other != folder && (strings.HasPrefix(folder, other) || strings.HasPrefix(other, folder)) {
			return true
		}
	}
	return false
}
