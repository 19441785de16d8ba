package git

import (
	"strings"
)

// Node is a commit's place in history.
type Node struct {
	Commit  OID
	Parents []OID
	Subject string
}

// Node returns the commit's parents and subject.
func (c Checkout) Node(commit OID) (Node, error) {
	found, err := c.nodes("--max-count=1", string(commit))
	if len(found) == 0 {
		return Node{}, err
	}
	return found[0], err
}

// Gained returns the commits in the history of to that are not in that of from.
func (c Checkout) Gained(from, to OID) ([]Node, error) {
	return c.nodes(string(to), "^"+string(from))
}

// Unheld returns the commits in the history of tip that no branch, tag or remote holds, oldest first.
func (c Checkout) Unheld(tip OID) ([]Node, error) {
	return c.nodes("--reverse", "--topo-order", string(tip), "--not", "--branches", "--tags", "--remotes")
}

// MadeOn returns the commits that were made on branch since base, less those that home holds,
// or a remote under some name that no pattern in copies matches. A missing branch has none.
func (c Checkout) MadeOn(branch, home string, base OID, copies ...string) ([]Node, error) {
	args := []string{"--ignore-missing", "--first-parent", "refs/heads/" + branch, "--not", "refs/heads/" + home, string(base)}
	for _, pattern := range copies {
		args = append(args, "--exclude=*/"+pattern)
	}
	return c.nodes(append(args, "--remotes")...)
}

func (c Checkout) nodes(args ...string) ([]Node, error) {
	records, err := c.git(append(append([]string{"rev-list", "--no-commit-header", "--format=%H %P%n%B%x00"}, args...), "--")...).records()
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
func (c Checkout) Ahead(from, to OID) (commits int, merges []string, err error) {
	args := []string{"rev-list", "--no-commit-header", "--format=%p%x00%s", string(to)}
	if from != "" {
		args = append(args, "^"+string(from))
	}
	out, err := c.git(append(args, "--")...).output()
	for line := range strings.Lines(out) {
		parents, subject, _ := strings.Cut(line, "\x00")
		if commits++; strings.Contains(parents, " ") {
			merges = append(merges, subject)
		}
	}
	return commits, merges, err
}
