package remotes

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/git"
)

// Outgoing is a commit that a push would publish.
type Outgoing struct {
	ID      git.OID
	Parents []git.OID
	Subject string
}

// Unpublished returns the commits in the history of tip that no branch of the remote was last seen to have.
// Each comes before its parents.
func (r Remote) Unpublished(ctx context.Context, tip git.OID) ([]Outgoing, error) {
	out, err := r.checkout.Command("rev-list", "--topo-order", "--no-commit-header", "--format=%H %P%x00%s",
		string(tip), "--not", "--remotes="+git.RefName(r.Name), "--").Output(ctx)
	var commits []Outgoing
	for line := range strings.Lines(out) {
		names, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		id, parents, _ := strings.Cut(names, " ")
		commit := Outgoing{ID: git.OID(id), Subject: subject}
		for parent := range strings.FieldsSeq(parents) {
			commit.Parents = append(commit.Parents, git.OID(parent))
		}
		commits = append(commits, commit)
	}
	return commits, err
}
