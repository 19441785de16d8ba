package git

import (
	"context"
	"strings"
)

// Node is a commit's place in history.
type Node struct {
	Commit  OID
	Parents []OID
	Subject string
}

// Node returns the commit's parents and subject.
func (h Commits) Node(ctx context.Context, commit OID) (Node, error) {
	found, err := h.nodes(ctx, "--max-count=1", string(commit))
	if len(found) == 0 {
		return Node{}, err
	}
	return found[0], err
}

// Gained returns the commits in the history of to that are not in that of from.
func (h Commits) Gained(ctx context.Context, from, to OID) ([]Node, error) {
	return h.nodes(ctx, string(to), "^"+string(from))
}

// Unheld returns the commits in the history of tip that no branch, tag or remote holds, oldest first.
func (h Commits) Unheld(ctx context.Context, tip OID) ([]Node, error) {
	return h.nodes(ctx, "--reverse", "--topo-order", string(tip), "--not", "--branches", "--tags", "--remotes")
}

// MadeOn returns the commits that were made on branch since base, less those that home holds,
// or a remote under some name that no pattern in copies matches. A missing branch has none.
func (h Commits) MadeOn(ctx context.Context, branch, home string, base OID, copies ...string) ([]Node, error) {
	args := []string{"--ignore-missing", "--first-parent", "refs/heads/" + branch, "--not", "refs/heads/" + home, string(base)}
	for _, pattern := range copies {
		args = append(args, "--exclude=*/"+pattern)
	}
	return h.nodes(ctx, append(args, "--remotes")...)
}

func (h Commits) nodes(ctx context.Context, args ...string) ([]Node, error) {
	records, err := h.in.Command(append(append([]string{"rev-list", "--no-commit-header", "--format=%H %P%n%B%x00"}, args...), "--")...).Records(ctx)
	var found []Node
	for _, record := range records {
		first, message, _ := strings.Cut(strings.TrimLeft(record, "\n"), "\n")
		if names := strings.Fields(first); len(names) > 0 {
			node := Node{Commit: OID(names[0]), Subject: subject(message)}
			for _, name := range names[1:] {
				node.Parents = append(node.Parents, OID(name))
			}
			found = append(found, node)
		}
	}
	return found, err
}

// Ahead describes the commits that to has and from lacks: how many, and the subject of each merge. from may be empty.
func (h Commits) Ahead(ctx context.Context, from, to OID) (commits int, merges []string, err error) {
	args := []string{"rev-list", "--no-commit-header", "--format=%p%x00%s", string(to)}
	if from != "" {
		args = append(args, "^"+string(from))
	}
	out, err := h.in.Command(append(args, "--")...).Output(ctx)
	for line := range strings.Lines(out) {
		parents, subject, _ := strings.Cut(line, "\x00")
		if commits++; strings.Contains(parents, " ") {
			merges = append(merges, subject)
		}
	}
	return commits, merges, err
}

// OnlyOn returns the commits of a branch's own line of history, after base, that no other branch has.
func (h Commits) OnlyOn(ctx context.Context, branch string, base OID) ([]OID, error) {
	out, err := h.in.Command("rev-list", "--first-parent", "refs/heads/"+branch,
		"--not", string(base), "--exclude="+branch, "--branches", "--").Output(ctx)
	return oids(out), err
}
