package view

import (
	"strings"

	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/state"
)

// SetupResult is the result of `setup`.
type SetupResult struct {
	state.Reply
	*host.Changes
}

// Setup shows the files that `setup` wrote and deleted.
func Setup(t *Text, r *SetupResult) {
	if len(r.Wrote) > 0 {
		t.Line("Wrote %s", strings.Join(r.Wrote, ", "))
	}
	if len(r.Deleted) > 0 {
		t.Line("Deleted %s", strings.Join(r.Deleted, ", "))
	}
	if len(r.Wrote)+len(r.Deleted) == 0 {
		t.Line("There was nothing to change for %s.", r.Host)
	} else {
		t.Line("Nothing is committed yet. Worktrees and other clones get these changes once they are.")
	}
}
