package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Commits answers questions about history, and writes commits that no branch points at.
type Commits struct{ in Checkout }

// Commits returns the repository's history.
func (c Checkout) Commits() Commits { return Commits{c} }

// MergeBase returns the newest commit in the history of both, or "" when there is none.
func (h Commits) MergeBase(ctx context.Context, a, b OID) (OID, error) {
	if a == b {
		return a, nil
	}
	base, err := h.in.Command("merge-base", "--end-of-options", string(a), string(b)).OID(ctx)
	if exitedWithOne(err) {
		return "", nil
	}
	return base, err
}

// Contains reports whether commit is in the history of tip.
func (h Commits) Contains(ctx context.Context, tip, commit OID) bool {
	ask := h.in.Command("merge-base", "--is-ancestor", "--end-of-options", string(commit), string(tip))
	return tip == commit || ask.Run(ctx) == nil
}

// Touched returns every path that a commit after base and up to tip changes.
func (h Commits) Touched(ctx context.Context, base, tip OID) ([]string, error) {
	return h.in.Command("log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature").
		With(span(base, tip), "--").Records(ctx)
}

// After returns the commits in the history of tip that are not in that of base, newest first.
func (h Commits) After(ctx context.Context, base, tip OID) ([]OID, error) {
	out, err := h.in.Command("rev-list", "--topo-order", span(base, tip), "--").Output(ctx)
	return oids(out), err
}

// Changing returns the commits after base, on the first-parent line of tip, that change anything under the paths.
// The oldest is first.
func (h Commits) Changing(ctx context.Context, base, tip OID, paths []string) ([]OID, error) {
	out, err := h.in.Command("rev-list", "--first-parent", "--reverse", span(base, tip), "--").
		With(literal(paths)...).Output(ctx)
	return oids(out), err
}

// WriteEmpty stores a commit with no parent and no files, for use as a base where none exists.
func (h Commits) WriteEmpty(ctx context.Context) (OID, error) { return h.Write(ctx, "", "nothing") }

// span names the commits after base, up to tip.
func span(base, tip OID) string { return string(base) + ".." + string(tip) }

// Ahead describes the commits that to has and from lacks: how many, and the subject of each merge. from may be empty.
func (h Commits) Ahead(ctx context.Context, from, to OID) (commits int, merges []string, err error) {
	args := []string{"rev-list", "--no-commit-header", "--format=%p%x00%s", string(to)}
	if from != "" {
		args = append(args, "^"+string(from))
	}
	out, err := h.in.Command(append(args, "--")...).Output(ctx)
	for line := range strings.Lines(out) {
		parents, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		commits++
		if strings.Contains(parents, " ") {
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

// LastTime returns when HEAD's commit was made.
func (h Commits) LastTime(ctx context.Context) (time.Time, error) {
	line, err := h.in.Command("rev-list", "-1", "--no-commit-header", "--format=%ct", "HEAD", "--").Line(ctx)
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(line, 10, 64)
	return time.Unix(seconds, 0), err
}

// Node is a commit's place in history.
type Node struct {
	Commit  OID
	Parents []OID
	Subject string
}

// IsMerge reports whether the commit has several parents.
func (n Node) IsMerge() bool { return len(n.Parents) > 1 }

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

// MadeOn returns the commits on the first-parent line of branch since base. It leaves out those that home has, and
// those that a remote-tracking branch has, unless that branch's name matches a pattern in copies. A missing branch has
// none.
func (h Commits) MadeOn(ctx context.Context, branch, home string, base OID, copies ...string) ([]Node, error) {
	args := []string{"--ignore-missing", "--first-parent", "refs/heads/" + branch,
		"--not", "refs/heads/" + home, string(base)}
	for _, pattern := range copies {
		args = append(args, "--exclude=*/"+pattern)
	}
	return h.nodes(ctx, append(args, "--remotes")...)
}

func (h Commits) nodes(ctx context.Context, args ...string) ([]Node, error) {
	records, err := h.in.Command("rev-list", "--no-commit-header", "--format=%H %P%n%B%x00").
		With(args...).With("--").Records(ctx)
	var found []Node
	for _, record := range records {
		first, message, _ := strings.Cut(strings.TrimLeft(record, "\n"), "\n")
		own, parents, _ := strings.Cut(first, " ")
		if own != "" {
			found = append(found, Node{Commit: OID(own), Parents: oids(parents), Subject: subject(message)})
		}
	}
	return found, err
}

func subject(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(first)
}

// Write stores an unsigned commit of the tree. An empty OID stands for the empty tree.
func (h Commits) Write(ctx context.Context, tree OID, message string, parents ...OID) (_ OID, err error) {
	if tree == "" {
		tree, err = h.in.Command("mktree").OID(ctx)
		if err != nil {
			return "", err
		}
	}
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return h.in.Command(append(args, string(tree))...).input(withoutControls(message) + "\n").OID(ctx)
}

// WriteSigned is Write for a commit that a branch is to get. It is signed when commit.gpgsign says so.
func (h Commits) WriteSigned(ctx context.Context, tree OID, message string, parents ...OID) (OID, error) {
	write, err := h.signedWrite(ctx, tree, parents)
	if err != nil {
		return "", err
	}
	return write.input(withoutControls(message) + "\n").OID(ctx)
}

// signedWrite returns the call that writes a commit, and that takes its message as input.
func (h Commits) signedWrite(ctx context.Context, tree OID, parents []OID) (Call, error) {
	sign, err := h.in.Config().Get(ctx, "commit.gpgsign", "--type=bool")
	if err != nil {
		return Call{}, err
	}
	write := h.in.Command("commit-tree")
	for _, parent := range parents {
		write = write.With("-p", string(parent))
	}
	if sign == "true" {
		write = write.With("--gpg-sign")
	}
	return write.With(string(tree)), nil
}

// InHistory returns those of the commits that HEAD's history holds.
func (h Commits) InHistory(ctx context.Context, commits []OID) (map[OID]bool, error) {
	held := map[OID]bool{}
	if len(commits) == 0 {
		return held, nil
	}
	list := h.in.Command("rev-list", "--ignore-missing", "--stdin").input(oidLines(commits)).Interruptible()
	known, err := list.With("--no-walk").Output(ctx)
	if err != nil {
		return nil, err
	}
	outside, err := list.With("^HEAD").Output(ctx)
	for _, commit := range oids(known) {
		held[commit] = true
	}
	for _, commit := range oids(outside) {
		delete(held, commit)
	}
	return held, err
}

// NewestOf returns the newest commit in HEAD's history that changed the file or, if added is true, that added it.
// Merges are ignored.
func (h Commits) NewestOf(ctx context.Context, file string, added bool) (OID, error) {
	log := h.in.Command("log", "-1", "--format=%H", "--no-merges", "--no-renames", "--no-show-signature", "--no-follow")
	if added {
		log = log.With("--root", "--diff-filter=A", "--name-only")
	}
	out, err := log.With("HEAD", "--").With(literal([]string{file})...).Interruptible().Output(ctx)
	commit, _, _ := strings.Cut(out, "\n")
	return OID(commit), err
}

// Newest maps each path to the newest commit in HEAD's history that added it, and to the newest that changed it.
type Newest struct{ Added, Changed map[string]OID }

// NewestAt is NewestOf for every file at or under the paths, in one pass. Merges are ignored.
func (h Commits) NewestAt(ctx context.Context, paths ...string) (Newest, error) {
	records, err := h.in.Command("log", "-z", "--format=%H", "--name-status", "--no-renames", "--no-show-signature").
		With("--no-follow", "--root", "HEAD", "--").With(literal(paths)...).Interruptible().Records(ctx)
	newest := Newest{Added: map[string]OID{}, Changed: map[string]OID{}}
	var commit OID
	for len(records) > 0 {
		word := strings.TrimSpace(records[0])
		if IsOID(word) || len(records) == 1 {
			commit = OID(word)
			records = records[1:]
			continue
		}
		name := records[1]
		records = records[2:]
		if newest.Changed[name] == "" {
			newest.Changed[name] = commit
		}
		if word == "A" && newest.Added[name] == "" {
			newest.Added[name] = commit
		}
	}
	return newest, err
}

// OwnLine returns the commits after base on the first-parent line of tip, oldest first, each with its parents.
func (h Commits) OwnLine(ctx context.Context, base, tip OID) ([]Node, error) {
	return h.nodes(ctx, "--first-parent", "--reverse", span(base, tip))
}

// Touching returns the commits after base, up to tip, that change one of the paths. The oldest is first.
func (h Commits) Touching(ctx context.Context, base, tip OID, paths []string) ([]OID, error) {
	out, err := h.in.Command("rev-list", "--reverse", span(base, tip), "--").With(literal(paths)...).Output(ctx)
	return oids(out), err
}

// LastChange returns the newest commit in the history of tip that changes the path, or the zero Node.
func (h Commits) LastChange(ctx context.Context, tip OID, path string) (Node, error) {
	commit, err := h.in.Command("rev-list", "-1", string(tip), "--").With(literal([]string{path})...).Line(ctx)
	if err != nil || commit == "" {
		return Node{}, err
	}
	return h.Node(ctx, OID(commit))
}
