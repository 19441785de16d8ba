package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Refs resolves names, and reads and changes the repository's refs.
type Refs struct{ in Checkout }

// Refs returns the refs as this checkout sees them: HEAD is its own.
func (c Checkout) Refs() Refs { return Refs{c} }

// Resolve returns the object that name stands for, if there is one.
func (r Refs) Resolve(ctx context.Context, name string) (OID, bool, error) {
	oid, err := r.in.Command("rev-parse", "--quiet", "--verify", "--end-of-options", name).OID(ctx)
	if exitedWithOne(err) {
		return "", false, nil
	}
	return oid, err == nil, err
}

// Has reports whether the object is in this clone. A squash or a shallow clone may have left it out.
func (r Refs) Has(ctx context.Context, object OID) bool {
	_, found, _ := r.Resolve(ctx, string(object)+"^{object}")
	return found
}

// Branch returns the tip of a local branch, if it exists.
func (r Refs) Branch(ctx context.Context, name string) (OID, bool, error) {
	if tip, loose := r.looseBranch(name); loose {
		return tip, true, nil
	}
	return r.Resolve(ctx, "refs/heads/"+name)
}

// looseBranch reads a branch's loose ref file, without starting git. That is safe: a loose ref overrides packed-refs,
// and git replaces it atomically.
func (r Refs) looseBranch(name string) (OID, bool) {
	if !filepath.IsLocal(name) {
		return "", false
	}
	text, _ := os.ReadFile(filepath.Join(r.in.CommonDir, "refs", "heads", name))
	tip := strings.TrimSuffix(string(text), "\n")
	return OID(tip), IsOID(tip)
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

// Ref is a ref to a commit.
type Ref struct {
	Name    string
	Commit  OID
	Subject string
	Author  string
}

// List returns the refs that match a pattern of for-each-ref.
func (r Refs) List(ctx context.Context, pattern string) ([]Ref, error) {
	const format = "--format=%(refname)%00%(objectname)%00%(authorname)%00%(subject)"
	out, err := r.in.Command("for-each-ref", format, "--", pattern).Output(ctx)
	var refs []Ref
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) == 4 {
			refs = append(refs, Ref{Name: fields[0], Commit: OID(fields[1]), Author: fields[2], Subject: fields[3]})
		}
	}
	return refs, err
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

// MoveBranch points a branch at another commit, if it is still at from. No index or working file changes,
// so a branch that is checked out must get a commit with the same files.
func (r Refs) MoveBranch(ctx context.Context, branch string, from, to OID) error {
	return r.in.Command("update-ref", "-m", "notch: moved", "refs/heads/"+branch, string(to), string(from)).
		WithoutHooks().Run(ctx)
}

// IsBranchName reports whether a branch could have that name.
func (r Refs) IsBranchName(ctx context.Context, name string) bool {
	return name != "" && name[0] != '-' && r.in.Command("check-ref-format", "refs/heads/"+name).Run(ctx) == nil
}
