package git

import "context"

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

// BranchOff puts a branch at HEAD's commit, wherever it was before, and checks it out. No file changes.
func (c Checkout) BranchOff(ctx context.Context, branch string) error {
	return c.Command("checkout", "--quiet", "--no-track", "-B", branch).WithoutHooks().Run(ctx)
}
