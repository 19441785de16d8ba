package view

import "github.com/notch/notch/state"

// Exchange shows what a sync brought and sent.
func Exchange(t *Text, e *state.SyncResult) {
	t.checks(e.Checks)
	if e.Branch == "" && len(e.Settled) > 0 {
		t.Line("Settled: %s", names(e.Settled, 8))
	} else if e.Branch != "" {
		t.Line("%s of %s: pulled %s, pushed %d.", e.Branch, e.Remote, count(e.Pulled, "commit"), e.Pushed)
	}
	if len(e.Freed) > 0 {
		t.Line("Claims given back: %s", names(e.Freed, 20))
	}
}
