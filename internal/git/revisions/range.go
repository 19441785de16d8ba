package revisions

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
)

const (
	unshallowFix = "git fetch --unshallow"
	wholeHistory = "Fetch the whole history (for actions/checkout, fetch-depth: 0)"
)

// Range is the history of one commit, less that of some others.
type Range struct {
	Tip  git.OID
	Less []git.OID
}

func (r Range) arguments() []string {
	args := []string{string(r.Tip)}
	for _, commit := range r.Less {
		args = append(args, "^"+string(commit))
	}
	return append(args, "--")
}

// ParseRange reads a range as git does. A...B is what B adds, as for a diff. A base of
// zeros, which CI systems give for a new branch, is no base.
func ParseRange(ctx context.Context, c git.Checkout, typed string) (Range, error) {
	text := strings.Replace(typed, "...", "..", 1)
	base, tip, found := strings.Cut(text, "..")
	if found && len(base) >= git.SHA1Digits && strings.Trim(base, "0") == "" {
		text = cmp.Or(tip, "HEAD")
	}
	var out string
	if !strings.HasPrefix(text, "-") {
		if names, err := c.Command("rev-parse", "--revs-only", text, "--").Output(ctx); err == nil {
			out = names
		}
	}
	var r Range
	tips := 0
	for _, name := range strings.Fields(out) {
		name, less := strings.CutPrefix(name, "^")
		commit, found, err := c.Refs().Resolve(ctx, name+"^{commit}")
		switch {
		case err != nil || !found:
			return r, badRange(ctx, c, typed)
		case less:
			r.Less = append(r.Less, commit)
		default:
			r.Tip = commit
			tips++
		}
	}
	if tips != 1 {
		return r, badRange(ctx, c, typed)
	}
	// git would read it as HEAD..HEAD, which passes for a clean history.
	if strings.HasPrefix(text, "..") && slices.Contains(r.Less, r.Tip) {
		return r, fault.BadInput(errcode.BadRange,
			"%q has no base, as when a variable is empty. Give BASE..TIP, or no range for all of history", typed).
			WithFix("notch audit")
	}
	if len(r.Tip) != git.SHA1Digits {
		return r, fault.BadInput(errcode.SHA256Repository,
			"this repository names its objects by SHA-256, and audit reads SHA-1 alone. "+
				"Every other command works here").
			WithFix("notch status")
	}
	return r, nil
}

func badRange(ctx context.Context, c git.Checkout, typed string) error {
	// No range is at fault where git refuses the repository, as it does another user's.
	if _, err := c.AskHead(ctx); err != nil {
		return err
	}
	if len(boundary(c)) > 0 {
		return fault.BadInput(errcode.ShallowClone,
			"%q is not a range of this clone, which is shallow and may lack its commits. "+wholeHistory, typed).
			WithFix(unshallowFix)
	}
	return fault.BadInput(errcode.BadRange,
		"%q is not a range of this clone's commits. Give BASE..TIP or one commit, and fetch both first", typed).
		WithFix("git log --oneline --all --decorate")
}

// boundary returns the commits at which a shallow clone's history is cut.
func boundary(c git.Checkout) []string {
	data, _ := os.ReadFile(filepath.Join(c.CommonDir, "shallow"))
	return strings.Fields(string(data))
}

// Graph is the shape of a range.
type Graph struct {
	// Commits has every parent before its children.
	Commits []git.OID
	// Inflows holds the merges that have a parent outside the range.
	Inflows map[git.OID]bool
}

// Graph lists a range, and refuses one that a shallow clone cuts short.
func (h *Reader) Graph(ctx context.Context, r Range) (Graph, error) {
	out, err := h.checkout.Command("rev-list", "--topo-order", "--reverse", "--parents").With(r.arguments()...).
		Interruptible().Output(ctx)
	if err != nil {
		return Graph{}, err
	}
	graph := Graph{Inflows: map[git.OID]bool{}}
	inside := map[string]bool{}
	boundary := boundary(h.checkout)
	for line := range strings.Lines(out) {
		names := strings.Fields(line)
		id, parents := git.OID(names[0]), names[1:]
		if len(parents) == 0 && slices.Contains(boundary, string(id)) {
			if err := h.requireRoot(id); err != nil {
				return Graph{}, err
			}
		}
		if len(parents) > 1 && slices.ContainsFunc(parents, func(parent string) bool { return !inside[parent] }) {
			graph.Inflows[id] = true
		}
		graph.Commits = append(graph.Commits, id)
		inside[string(id)] = true
	}
	return graph, nil
}

func (h *Reader) requireRoot(id git.OID) error {
	commit, err := h.Commit(id)
	if err != nil || len(commit.Parents) == 0 {
		return err
	}
	return fault.BadInput(errcode.ShallowClone,
		"this clone is shallow, and the range runs past its oldest commit, %s. "+wholeHistory+
			", or name a range that the clone holds", id.Short()).
		WithFix(unshallowFix)
}

// Touching returns the commits of a range that differ from a parent at a path that one of the globs matches.
// git compares a merge only with those of its parents that are in the range; see Graph.Inflows.
func (h *Reader) Touching(ctx context.Context, r Range, globs []string) (map[git.OID]bool, error) {
	args := append([]string{"rev-list", "--full-history"}, r.arguments()...)
	for _, glob := range globs {
		args = append(args, ":(glob)"+glob)
	}
	out, err := h.checkout.Command(args...).Interruptible().Output(ctx)
	commits := map[git.OID]bool{}
	for name := range strings.FieldsSeq(out) {
		commits[git.OID(name)] = true
	}
	return commits, err
}

// Trailers returns the values that the messages of a range give a trailer, in any letter case.
func (h *Reader) Trailers(ctx context.Context, r Range, key string) ([]string, error) {
	args := []string{"rev-list", "--no-commit-header", "-i", "--fixed-strings", "--grep=" + key,
		"--format=%(trailers:valueonly,unfold,key=" + key + ")"}
	out, err := h.checkout.Command(args...).With(r.arguments()...).Interruptible().Output(ctx)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}
