package record

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// GateName is the file name of the final gate's report.
const GateName = "final-e2e-gate.md"

// Gate returns the report of a plan's final gate.
func Gate(name string, state flow.Plan) []byte {
	var b strings.Builder
	run := state.Gated
	fmt.Fprintf(&b, "# Final E2E Gate Report\n\n## Spec: %s\n", typeset.Heading(name))
	fmt.Fprintf(&b, "## Date: %s\n", run.Time.UTC().Format(time.RFC3339))
	writeSteps(&b, "Results", run.Final.Steps)
	fmt.Fprintf(&b, "\n## Verdict: %s\n\n", run.Final.Verdict)
	fmt.Fprintf(&b, "## Notes\n\n- Run by %s on commit %s.\n", typeset.Text(run.Actor), run.Code.Head)
	for _, step := range run.Final.Steps {
		if step.Owed != "" {
			fmt.Fprintf(&b, "- %s did not run. A person runs: %s\n", stepTitle(step.Name), typeset.Code(step.Owed))
		}
	}
	if accepted := state.Accepted; accepted != nil {
		fmt.Fprintf(&b, "- Accepted as it is by %s: %s\n", typeset.Text(accepted.Actor), typeset.Text(accepted.Reason))
	}
	if judged := state.Judged; judged != nil {
		fmt.Fprintf(&b, "- The final review, by %s, is in final-review-%d.md.\n",
			typeset.Text(judged.Actor), len(state.Reviews))
	} else if run.Final.Reviewed {
		b.WriteString("- The final review is owed.\n")
	}
	if overruled := state.Overruled; overruled != nil {
		fmt.Fprintf(&b, "- Its findings are accepted as they are by %s: %s\n",
			typeset.Text(overruled.Actor), typeset.Text(overruled.Reason))
	}
	return []byte(typeset.Page(b.String()))
}

func writeSteps(b *strings.Builder, heading string, steps []evidence.Step) {
	if len(steps) == 0 {
		return
	}
	fmt.Fprintf(b, "\n## %s\n\n| Step | Result | Details |\n|---|---|---|\n", heading)
	for _, step := range steps {
		fmt.Fprintf(b, "| %s | %s | %s |\n", stepTitle(step.Name), step.Mark, typeset.Cell(step.Detail))
	}
}

func stepTitle(name evidence.CheckName) string {
	titles := map[evidence.CheckName]string{
		evidence.CheckBuild: "Build", evidence.CheckTest: "All Tests", evidence.CheckIntegration: "Integration Tests",
		evidence.CheckSmoke: "Smoke Test", evidence.CheckE2E: "E2E Tests",
	}
	return cmp.Or(titles[name], typeset.Text(string(name)))
}
