package git

import (
	"context"
	"slices"
	"strings"
)

// Beyond returns the commits in the history of tip that none of the others has. Each comes after its parents.
func (h Commits) Beyond(ctx context.Context, tip OID, others ...OID) ([]Node, error) {
	args := []string{"--reverse", "--topo-order", string(tip)}
	for _, other := range others {
		args = append(args, "^"+string(other))
	}
	return h.nodes(ctx, args...)
}

// Copy writes a commit with the author, date and message of the original. It is signed when commit.gpgsign says so.
func (h Commits) Copy(ctx context.Context, original, tree OID, parents ...OID) (OID, error) {
	out, err := h.in.Command("rev-list", "--max-count=1", "--no-commit-header", "--date=raw").
		With("--format=%an%x00%ae%x00%ad%x00%B", string(original), "--").Output(ctx)
	if err != nil {
		return "", err
	}
	write, err := h.signedWrite(ctx, tree, parents)
	if err != nil {
		return "", err
	}
	fields := strings.SplitN(out, "\x00", 4)
	write = write.WithEnv("GIT_AUTHOR_NAME="+fields[0], "GIT_AUTHOR_EMAIL="+fields[1], "GIT_AUTHOR_DATE=@"+fields[2])
	return write.input(strings.TrimRight(fields[3], "\n") + "\n").OID(ctx)
}

// Succeeded reports whether each of the originals has a successor among the commits: one with its author and the
// author's date, which a rebase and an amendment both keep.
func (h Commits) Succeeded(ctx context.Context, originals, commits []OID) (bool, error) {
	marks, err := h.identities(ctx, slices.Concat(originals, commits))
	if err != nil {
		return false, err
	}
	authorship := func(commit OID) string {
		author, rest, _ := strings.Cut(marks[commit], " ")
		date, _, _ := strings.Cut(rest, " ")
		return author + " " + date
	}
	successors := map[string]int{}
	for _, commit := range commits {
		successors[authorship(commit)]++
	}
	for _, original := range originals {
		if successors[authorship(original)] == 0 {
			return false, nil
		}
		successors[authorship(original)]--
	}
	return true, nil
}
