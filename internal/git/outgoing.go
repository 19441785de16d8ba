package git

import "strings"

// Outgoing is a commit that a push would publish.
type Outgoing struct {
	ID      OID
	Parents []OID
	Subject string
}

// Unpublished returns the commits in the history of tip that no branch of the remote was last seen to have.
// Each comes before its parents.
func (r Remote) Unpublished(tip OID) ([]Outgoing, error) {
	out, err := r.checkout.git("rev-list", "--topo-order", "--no-commit-header", "--format=%H %P%x00%s",
		string(tip), "--not", "--remotes="+RefName(r.Name), "--").output()
	var commits []Outgoing
	for line := range strings.Lines(out) {
		names, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		id, parents, _ := strings.Cut(names, " ")
		commit := Outgoing{ID: OID(id), Subject: subject}
		for parent := range strings.FieldsSeq(parents) {
			commit.Parents = append(commit.Parents, OID(parent))
		}
		commits = append(commits, commit)
	}
	return commits, err
}

// OnlyOn returns the commits of a branch's own line of history, after base, that no other branch has.
func (c Checkout) OnlyOn(branch string, base OID) ([]OID, error) {
	out, err := c.git("rev-list", "--first-parent", "refs/heads/"+branch,
		"--not", string(base), "--exclude="+branch, "--branches", "--").output()
	return oids(out), err
}

// TreeUndoing returns the files of next, less some of the changes that it makes to base.
func (c Checkout) TreeUndoing(next, base OID, changes []Change) (OID, error) {
	var created, changed []string
	for _, change := range changes {
		if change.Created {
			created = append(created, change.Path)
		} else {
			changed = append(changed, change.Path)
		}
	}
	tree, _, err := c.Resolve(string(next) + "^{tree}")
	if err == nil && len(created) > 0 {
		tree, err = c.editTree(tree, c.git("update-index", "--force-remove", "-z", "--stdin").paths(created))
	}
	if err == nil && len(changed) > 0 {
		tree, err = c.editTree(tree, c.git("reset", "--quiet", string(base)).pathspecs(changed))
	}
	return tree, err
}
