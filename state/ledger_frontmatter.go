package state

import (
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/scaffold"
)

// request returns what the plan was written to achieve, or "".
func (l *ledger) request() string { return scaffold.Value(l.plan.FrontMatter, scaffold.RequestKey) }

// declaredWorkflow returns the workflow that the plan's front matter names, or "".
// Other tools use that key too, so a name that notch lacks gets a note and is no error.
func (l *ledger) declaredWorkflow() string {
	name := scaffold.Value(l.plan.FrontMatter, scaffold.WorkflowKey)
	if _, builtin := flow.Builtin(strings.ToLower(name)); builtin {
		return strings.ToLower(name)
	} else if name == "" || isWorkflowFile(name) {
		return name
	}
	l.note("%s names the workflow %.40q, which is ignored: notch has %s.", l.File, name, someOf(flow.Builtins()))
	return ""
}
