package view

import (
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/setup"
)

// Workflows shows a line for each definition.
func Workflows(t *Text, r *setup.WorkflowsResult) {
	each(t, r.Workflows, 50, "workflows", func(w setup.Workflow) {
		t.Line("%s", strings.TrimSuffix(w.Name+": "+prose.Clip(w.Summary, 200), ": "))
	})
}

// CheckWorkflows shows definitions that have no flaw.
func CheckWorkflows(t *Text, r *setup.WorkflowsResult) {
	each(t, r.Workflows, 50, "workflows", func(w setup.Workflow) {
		t.Line("%s is sound. Stages: %s.", w.Name, prose.List(w.Stages, 20))
	})
}

// ShowWorkflow returns a definition's text, with nothing in it that could steer a terminal.
func ShowWorkflow(w setup.Workflow) string {
	var t Text
	for line := range strings.Lines(w.Source) {
		t.Line("%s", strings.TrimRight(line, "\r\n"))
	}
	return t.b.String()
}
