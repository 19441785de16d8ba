package record

import (
	"fmt"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// writeComparison lists what the task's checks showed beside those of its base.
func writeComparison(b *strings.Builder, task flow.Task) {
	list := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(b, "- **%s:** %s\n", label, codes(names))
		}
	}
	c := task.Comparison()
	var strong, weak []string
	for _, witness := range c.Witnesses {
		if witness.Weak {
			weak = append(weak, shell.OneLine(witness.Name))
		} else {
			strong = append(strong, shell.OneLine(witness.Name))
		}
	}
	list("Shares its change with tasks", c.SharedWith)
	list("Witnesses", strong)
	list("Witnesses of the weaker kind, which failed on the old code only to build or import", weak)
	if c.MoreWitnesses > 0 {
		fmt.Fprintf(b, "- **Further witnesses:** %d\n", c.MoreWitnesses)
	}
	for _, override := range task.Overrides() {
		by := "by " + typeset.Text(override.Actor)
		if override.Approver != "" {
			by += ", agreed by " + typeset.Text(override.Approver)
		}
		fmt.Fprintf(b, "- **Lost, and overridden:** %s: %s (%s)\n",
			codes(override.Tests.Shown()), typeset.Text(override.Reason), by)
	}
	if owed := task.Owed(); !owed.IsZero() {
		fmt.Fprintf(b, "- **Landed failing, and owed:** %s: %s\n", codes(owed.Shown()), typeset.Text(task.ExpectFail))
	}
	list("Inherited, as the base fails them too", task.Inherited().Shown())
	list("Flaky", task.Flaky())
	list("Deleted or skipped while they still passed", evidence.WithMore(c.Retired.Shown(), c.MoreRetired))
	for _, replaced := range c.Replaced {
		now := "was removed"
		if replaced.Now != "" {
			now = "became " + typeset.Code(shell.OneLine(replaced.Now))
		}
		fmt.Fprintf(b, "- **Changed after the start:** %s %s %s\n",
			replaced.Name, typeset.Code(shell.OneLine(replaced.Was)), now)
	}
	if c.Inconclusive != "" {
		fmt.Fprintf(b, "- **Not compared:** %s\n", typeset.Text(c.Inconclusive))
	}
}

// passedOver ends the line of a check that did not pass outright.
func passedOver(over *evidence.PassedOver) string {
	switch {
	case over == nil:
		return ""
	case over.NoTestsYet:
		return "; the project has no tests yet"
	case !over.StillOwed.IsZero():
		return "; its failures were passed over, and these are still owed: " + codes(over.StillOwed.Shown())
	}
	return "; its failures were passed over"
}
