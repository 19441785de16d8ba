package view

import (
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/guard"
)

// Check shows that what is staged may be committed.
func Check(t *Text, r *guard.CheckResult) {
	if len(r.Plans) == 0 {
		t.Line("What is staged touches no plan.")
	} else {
		t.Line("What is staged keeps the rules of %s.", prose.List(r.Plans, 8))
	}
}
