package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Resolve returns the object that name stands for, if there is one.
func (c Checkout) Resolve(name string) (OID, bool, error) {
	oid, err := c.git("rev-parse", "--quiet", "--verify", "--end-of-options", name).oid()
	if saidNo(err) {
		return "", false, nil
	}
	return oid, err == nil, err
}

// Branch returns the tip of a local branch, if it exists.
func (c Checkout) Branch(name string) (OID, bool, error) {
	if tip, loose := c.looseBranch(name); loose {
		return tip, true, nil
	}
	return c.Resolve("refs/heads/" + name)
}

// looseBranch reads a branch that is a file of its own. Such a file outranks packed-refs, and git replaces it by rename.
func (c Checkout) looseBranch(name string) (OID, bool) {
	if !filepath.IsLocal(name) {
		return "", false
	}
	text, _ := os.ReadFile(filepath.Join(c.CommonDir, "refs", "heads", name))
	tip := strings.TrimSuffix(string(text), "\n")
	return OID(tip), isOID(tip)
}

func isOID(text string) bool {
	return len(text) >= sha1Digits && strings.Trim(text, "0123456789abcdef") == ""
}

// Holds reports whether a commit's files are exactly tree.
func (c Checkout) Holds(commit, tree OID) bool {
	own, _, _ := c.Resolve(string(commit) + "^{tree}")
	return own == tree
}

// Has reports whether the object is in this clone. A squash or a shallow clone may have left it out.
func (c Checkout) Has(object OID) bool {
	_, found, _ := c.Resolve(string(object) + "^{object}")
	return found
}

// MergeBase returns the newest commit in the history of both, or "" when there is none.
func (c Checkout) MergeBase(a, b OID) (OID, error) {
	if a == b {
		return a, nil
	}
	base, err := c.git("merge-base", "--end-of-options", string(a), string(b)).oid()
	if saidNo(err) {
		return "", nil
	}
	return base, err
}

// Contains reports whether commit is in the history of tip.
func (c Checkout) Contains(tip, commit OID) bool {
	return tip == commit || c.git("merge-base", "--is-ancestor", "--end-of-options", string(commit), string(tip)).run() == nil
}

// Merge is a merge commit and its first parent.
type Merge struct{ Commit, Onto OID }

// MergeOf finds the commit of tip's own line of history that merged side in.
func (c Checkout) MergeOf(side, tip OID) (Merge, bool, error) {
	out, err := c.git("rev-list", "--first-parent", "--merges", "--parents", string(side)+".."+string(tip), "--").output()
	for line := range strings.Lines(out) {
		if commits := strings.Fields(line); len(commits) == 3 && OID(commits[2]) == side {
			return Merge{Commit: OID(commits[0]), Onto: OID(commits[1])}, true, err
		}
	}
	return Merge{}, false, err
}

// Pin points ref at an object, which keeps it from being collected.
func (c Checkout) Pin(ref string, object OID) error {
	return c.git("update-ref", ref, string(object)).withoutHooks().run()
}

// Unpin deletes ref, if it exists.
func (c Checkout) Unpin(ref string) error { return c.git("update-ref", "-d", ref).withoutHooks().run() }

// DeleteBranch deletes a branch. The caller has made sure that it holds no unmerged work.
func (c Checkout) DeleteBranch(name string) error {
	return c.git("branch", "--quiet", "-D", "--", name).withoutHooks().run()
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
func (c Checkout) Touched(base, tip OID) ([]string, error) {
	return c.git("log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", string(base)+".."+string(tip), "--").records()
}

// CommitsAfter returns the commits in the history of tip that are not in that of base, newest first.
func (c Checkout) CommitsAfter(base, tip OID) ([]OID, error) {
	out, err := c.git("rev-list", "--topo-order", string(base)+".."+string(tip), "--").output()
	return oids(out), err
}

// Ref is a ref to a commit.
type Ref struct {
	Name    string
	Commit  OID
	Subject string
	Author  string
}

// Refs returns those that match a pattern of for-each-ref.
func (c Checkout) Refs(pattern string) ([]Ref, error) {
	out, err := c.git("for-each-ref", "--format=%(refname)%00%(objectname)%00%(authorname)%00%(subject)", "--", pattern).output()
	var refs []Ref
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) == 4 {
			refs = append(refs, Ref{Name: fields[0], Commit: OID(fields[1]), Author: fields[2], Subject: fields[3]})
		}
	}
	return refs, err
}

// Branches returns the tip of every local branch.
func (c Checkout) Branches() (map[string]OID, error) {
	out, err := c.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads").output()
	tips := map[string]OID{}
	for line := range strings.Lines(out) {
		tip, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[name] = OID(tip)
	}
	return tips, err
}
