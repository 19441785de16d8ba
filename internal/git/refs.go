package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Resolve returns the object that name stands for, if there is one.
func (r Refs) Resolve(ctx context.Context, name string) (OID, bool, error) {
	oid, err := r.in.Command("rev-parse", "--quiet", "--verify", "--end-of-options", name).Oid(ctx)
	if saidNo(err) {
		return "", false, nil
	}
	return oid, err == nil, err
}

// Branch returns the tip of a local branch, if it exists.
func (r Refs) Branch(ctx context.Context, name string) (OID, bool, error) {
	if tip, loose := r.looseBranch(name); loose {
		return tip, true, nil
	}
	return r.Resolve(ctx, "refs/heads/"+name)
}

// looseBranch reads a branch that is a file of its own. Such a file outranks packed-refs, and git replaces it by rename.
func (r Refs) looseBranch(name string) (OID, bool) {
	if !filepath.IsLocal(name) {
		return "", false
	}
	text, _ := os.ReadFile(filepath.Join(r.in.CommonDir, "refs", "heads", name))
	tip := strings.TrimSuffix(string(text), "\n")
	return OID(tip), IsOID(tip)
}

func IsOID(text string) bool {
	return len(text) >= Sha1Digits && strings.Trim(text, "0123456789abcdef") == ""
}

// Holds reports whether a commit's files are exactly tree.
func (t Trees) Holds(ctx context.Context, commit, tree OID) bool {
	own, _, _ := t.in.Refs().Resolve(ctx, string(commit)+"^{tree}")
	return own == tree
}

// Has reports whether the object is in this clone. A squash or a shallow clone may have left it out.
func (r Refs) Has(ctx context.Context, object OID) bool {
	_, found, _ := r.Resolve(ctx, string(object)+"^{object}")
	return found
}

// MergeBase returns the newest commit in the history of both, or "" when there is none.
func (h Commits) MergeBase(ctx context.Context, a, b OID) (OID, error) {
	if a == b {
		return a, nil
	}
	base, err := h.in.Command("merge-base", "--end-of-options", string(a), string(b)).Oid(ctx)
	if saidNo(err) {
		return "", nil
	}
	return base, err
}

// Contains reports whether commit is in the history of tip.
func (h Commits) Contains(ctx context.Context, tip, commit OID) bool {
	return tip == commit || h.in.Command("merge-base", "--is-ancestor", "--end-of-options", string(commit), string(tip)).Run(ctx) == nil
}

// Merge is a merge commit and its first parent.
type Merge struct{ Commit, Onto OID }

// MergeOf finds the commit of tip's own line of history that merged side in.
func (h Commits) MergeOf(ctx context.Context, side, tip OID) (Merge, bool, error) {
	out, err := h.in.Command("rev-list", "--first-parent", "--merges", "--parents", string(side)+".."+string(tip), "--").Output(ctx)
	for line := range strings.Lines(out) {
		if commits := strings.Fields(line); len(commits) == 3 && OID(commits[2]) == side {
			return Merge{Commit: OID(commits[0]), Onto: OID(commits[1])}, true, err
		}
	}
	return Merge{}, false, err
}

// Pin points ref at an object, which keeps it from being collected.
func (r Refs) Pin(ctx context.Context, ref string, object OID) error {
	return r.in.Command("update-ref", ref, string(object)).WithoutHooks().Run(ctx)
}

// Unpin deletes ref, if it exists.
func (r Refs) Unpin(ctx context.Context, ref string) error {
	return r.in.Command("update-ref", "-d", ref).WithoutHooks().Run(ctx)
}

// DeleteBranch deletes a branch. The caller has made sure that it holds no unmerged work.
func (r Refs) DeleteBranch(ctx context.Context, name string) error {
	return r.in.Command("branch", "--quiet", "-D", "--", name).WithoutHooks().Run(ctx)
}

// RefName turns a user's text into one valid component of a ref's name.
func RefName(text string) string {
	name := strings.Map(func(r rune) rune {
		if r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\/@`, r) {
			return '-'
		}
		return r
	}, text)
	for strings.Contains(name, "..") {
		name = strings.ReplaceAll(name, "..", "-")
	}
	if name == "" || name[0] == '.' || name[0] == '-' {
		name = "_" + name
	}
	if strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock") {
		name += "_"
	}
	return name
}

// Touched returns every path that a commit after base and up to tip changes.
func (h Commits) Touched(ctx context.Context, base, tip OID) ([]string, error) {
	return h.in.Command("log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", string(base)+".."+string(tip), "--").Records(ctx)
}

// After returns the commits in the history of tip that are not in that of base, newest first.
func (h Commits) After(ctx context.Context, base, tip OID) ([]OID, error) {
	out, err := h.in.Command("rev-list", "--topo-order", string(base)+".."+string(tip), "--").Output(ctx)
	return oids(out), err
}

// Ref is a ref to a commit.
type Ref struct {
	Name    string
	Commit  OID
	Subject string
	Author  string
}

// List returns those that match a pattern of for-each-ref.
func (r Refs) List(ctx context.Context, pattern string) ([]Ref, error) {
	out, err := r.in.Command("for-each-ref", "--format=%(refname)%00%(objectname)%00%(authorname)%00%(subject)", "--", pattern).Output(ctx)
	var refs []Ref
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) == 4 {
			refs = append(refs, Ref{Name: fields[0], Commit: OID(fields[1]), Author: fields[2], Subject: fields[3]})
		}
	}
	return refs, err
}

// Branches returns the tip of every local branch.
func (r Refs) Branches(ctx context.Context) (map[string]OID, error) {
	out, err := r.in.Command("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads").Output(ctx)
	tips := map[string]OID{}
	for line := range strings.Lines(out) {
		tip, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[name] = OID(tip)
	}
	return tips, err
}

const (
	Sha1Digits = 40
	// CacheBytes bounds each kind of object that History keeps. Neighbouring commits share nearly all of theirs.
	CacheBytes = 2 << 20
)
