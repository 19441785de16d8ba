package view

import (
	"strings"

	"github.com/notch/notch/state/prompt"
)

// Brief shows a prompt as it is.
func Brief(t *Text, r *prompt.BriefResult) {
	for line := range strings.Lines(r.Brief) {
		t.Line("%s", strings.TrimSuffix(line, "\n"))
	}
	t.Line("")
}
