package git

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
)

// CopiesOf returns those of the commits that a rebase could have made from one of the originals: they have its author,
// date and subject, and change no path that it does not. An original counts as its own copy.
func (h Commits) CopiesOf(ctx context.Context, commits, originals []OID) ([]OID, error) {
	if len(commits) == 0 || len(originals) == 0 {
		return nil, nil
	}
	marks, err := h.identities(ctx, slices.Concat(commits, originals))
	if err != nil {
		return nil, err
	}
	byMark := map[string][]OID{}
	for _, original := range originals {
		byMark[marks[original]] = append(byMark[marks[original]], original)
	}
	var copies []OID
	for _, commit := range commits {
		isItsSource := func(original OID) bool { return h.changesNoMoreThan(ctx, commit, original) }
		if slices.ContainsFunc(byMark[marks[commit]], isItsSource) {
			copies = append(copies, commit)
		}
	}
	return copies, nil
}

// identities returns the author's email, author date and subject of each commit that exists. A rebase keeps all three.
func (h Commits) identities(ctx context.Context, commits []OID) (map[OID]string, error) {
	out, err := h.in.Command("rev-list", "--no-walk", "--no-commit-header", "--format=%H %ae %at %s").
		With("--ignore-missing", "--stdin").input(oidLines(commits)).Output(ctx)
	marks := map[OID]string{}
	for line := range strings.Lines(out) {
		commit, mark, _ := strings.Cut(line, " ")
		marks[OID(commit)] = mark
	}
	return marks, err
}

func (h Commits) changesNoMoreThan(ctx context.Context, commit, other OID) bool {
	touched, _ := h.Touched(ctx, other+"^", other)
	allowed := sets.Of(touched)
	changed, err := h.Touched(ctx, commit+"^", commit)
	isExtra := func(name string) bool { return !allowed[name] }
	return err == nil && !slices.ContainsFunc(changed, isExtra)
}
