package view

import (
	"strings"

	"github.com/notch/notch/state"
)

// Workflows shows a line for each definition.
func Workflows(t *Text, d *state.WorkflowsResult) {
	each(t, d.Workflows, 50, "workflows", func(w state.Workflow) {
		t.Line("%s", strings.TrimSuffix(w.Name+": "+clip(w.Summary, 200), ": "))
	})
}

// Inspection shows definitions that have no flaw.
func Inspection(t *Text, d *state.WorkflowsResult) {
	each(t, d.Workflows, 50, "workflows", func(w state.Workflow) { t.Line("%s is sound. Stages: %s.", w.Name, names(w.Stages, 20)) })
}

// Source returns a definition's text, with nothing in it that could steer a terminal.
func Source(d state.Workflow) string {
	var t Text
	for line := range strings.Lines(d.Source) {
		t.Line("%s", strings.TrimRight(line, "\r\n"))
	}
	return t.b.String()
}
