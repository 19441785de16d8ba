package view

import (
	"strings"

	"github.com/notch/notch/state/prompt"
)

// Brief shows a prompt as it is.
func Brief(t *Text, r *prompt.BriefResult) { t.prompt(r.Brief) }

func (t *Text) prompt(brief string) {
	for line := range strings.Lines(brief) {
		t.Line("%s", strings.TrimSuffix(line, "\n"))
	}
}
