package view

import (
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/pr"
)

// PR shows where a branch and its pull request stand.
func PR(t *Text, r *pr.Result) {
	t.checks(r.Checks)
	kind := "pull request"
	if r.Draft {
		kind = "draft pull request"
	}
	switch {
	case r.BodyFile == "" && r.Merged:
		t.Line("The work is merged into %s, and nothing is left to propose.", r.Base)
	case r.BodyFile == "":
		t.Line("%s of %s has all that is here, so there is nothing to propose.", r.Base, r.Remote)
	case r.DryRun:
		t.Line("Would push %s to %s if its checks pass, for a %s into %s.", r.Branch, r.Remote, kind, r.Base)
		t.Line("Its body: %s", r.BodyFile)
	case r.Pushed:
		t.Line("Pushed %s to %s.", r.Branch, r.Remote)
	default:
		t.Line("%s of %s is up to date.", r.Branch, r.Remote)
	}
	if r.URL != "" {
		t.Line("The %s into %s: %s", kind, r.Base, r.URL)
	}
	if len(r.Freed) > 0 {
		t.Line("Claims given back: %s", prose.List(r.Freed, 20))
	}
}
