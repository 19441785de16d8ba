package git

import (
	"context"
	"slices"
	"strings"
)

// Lineage is the commits that a branch has pointed at, as far as its reflog goes.
type Lineage struct {
	// Cut is the commit at which the branch was created. It is empty for a repository's first branch, and when the
	// reflog no longer goes back that far.
	Cut OID
	// Later holds the commits that it has moved to.
	Later []OID
}

// Lineage reads a branch's reflog.
func (r Refs) Lineage(ctx context.Context, branch string) (Lineage, error) {
	moves, err := r.moves(ctx, branch)
	var lineage Lineage
	if len(moves) > 0 && strings.HasPrefix(moves[len(moves)-1].why, "branch: Created from") {
		lineage.Cut = moves[len(moves)-1].to
	}
	for _, m := range moves {
		if m.to != lineage.Cut {
			lineage.Later = append(lineage.Later, m.to)
		}
	}
	return lineage, err
}

// IsDefault reports whether a remote has a branch of that name for its default.
func (r Refs) IsDefault(ctx context.Context, branch string) bool {
	out, _ := r.in.Command("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD").Output(ctx)
	return slices.Contains(strings.Split(out, "\n"), branch)
}

// LastTip returns a branch's commit or, once it is renamed or deleted, the one at which this checkout last had it.
// It is empty if HEAD's reflog does not say.
func (r Refs) LastTip(ctx context.Context, branch string) (OID, error) {
	if tip, exists, err := r.Branch(ctx, branch); exists || err != nil {
		return tip, err
	}
	moves, err := r.reflog(ctx, "HEAD")
	for i, m := range moves {
		if i+1 < len(moves) && strings.HasPrefix(m.why, "checkout: moving from "+branch+" to ") {
			return moves[i+1].to, nil
		}
		if renamed, found := strings.CutPrefix(m.why, "Branch: renamed refs/heads/"+branch+" to refs/heads/"); found {
			if tip, exists, err := r.Branch(ctx, renamed); exists || err != nil {
				return tip, err
			}
			return m.to, nil
		}
	}
	return "", err
}

// Visited returns the branches that this checkout has left, the latest first. Some may be gone.
func (r Refs) Visited(ctx context.Context) ([]string, error) {
	moves, err := r.reflog(ctx, "HEAD")
	var names []string
	for _, m := range moves {
		if rest, found := strings.CutPrefix(m.why, "checkout: moving from "); found {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names, err
}
