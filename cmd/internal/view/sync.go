package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/share"
)

// Sync shows what a sync brought and sent.
func Sync(t *Text, r *share.SyncResult) {
	t.checks(r.Checks)
	if r.Branch == "" && len(r.Settled) > 0 {
		t.Line("Settled: %s", prose.List(r.Settled, 8))
	} else if r.Branch != "" {
		t.Line("%s of %s: pulled %s, pushed %d.", r.Branch, r.Remote, phrase.Count(r.Pulled, "commit"), r.Pushed)
	}
	if len(r.Freed) > 0 {
		t.Line("Claims given back: %s", prose.List(r.Freed, 20))
	}
}
