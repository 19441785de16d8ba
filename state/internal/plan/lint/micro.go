package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/field"
)

// microCodes returns the rules of the micro-task format.
func microCodes() []plan.Code {
	return []plan.Code{plan.CodeInexactFiles, plan.CodeStepCount, plan.CodeNoVerification, plan.CodeUnreadRun}
}

// ErrorCodes returns the codes that are errors in this plan, though they are warnings in others.
func ErrorCodes(p *plan.Plan, codes []plan.Code) []plan.Code {
	return slices.DeleteFunc(slices.Clone(codes), func(c plan.Code) bool { return severityOf(p, c) == c.Severity() })
}

// severityOf makes a fault of the micro-task format an error in a plan that a planner wrote for a request.
func severityOf(p *plan.Plan, code plan.Code) plan.Severity {
	if slices.Contains(microCodes(), code) && strings.Contains("\n"+strings.ToLower(p.FrontMatter), "\nrequest:") {
		return plan.SeverityError
	}
	return code.Severity()
}

func inexactFiles(t *plan.Task) string {
	const example = "\"- Modify: `src/app.go`\""
	listed := t.FilesText()
	for entry := range strings.Lines(listed) {
		h, ok := field.ReadHead(entry)
		if ok && lex.OpensWith(h.Name, "create", "modify") && field.FilesIn(entry) == nil && !namesNoFile(h.Rest) {
			return fmt.Sprintf("has no path in %s: write it like %s", plan.Quote(strings.TrimSpace(entry)), example)
		}
	}
	for _, file := range t.Files {
		if strings.HasSuffix(file, "/") || strings.Contains(file, "*") {
			return fmt.Sprintf("declares %s, which is not one file: list each by its path", plan.Quote(file))
		}
	}
	if t.Files == nil && !namesNoFile(listed) {
		return `declares no files: add "**Files:**" with a list like ` + example + `, or "**Files:** none"`
	}
	return ""
}

func namesNoFile(value string) bool { return lex.OpensWith(lex.SkipSymbols(value), "none", "n/a") }

func stepCount(t *plan.Task) string {
	switch n := len(t.Steps()); {
	case n == 0:
		return `has no steps: write 2 to 5, each like "**Step 1: Title**"`
	case n == 1:
		return "has 1 step: write 2 to 5, of which one verifies the work"
	case n > 5:
		return fmt.Sprintf("has %d steps: split it into tasks of 2 to 5", n)
	}
	return ""
}

func noVerification(t *plan.Task) string {
	if t.Verify != nil || slices.ContainsFunc(t.Runs(), func(r plan.Run) bool { return r.Kind == plan.RunCheck }) {
		return ""
	}
	return "has no command that verifies it: " +
		"add \"Run: `COMMAND`\", or \"Run:\" above a shell fence, and then \"Expected: …\""
}

func (l *linter) unreadRuns() {
	for _, t := range l.Tasks {
		if !leftToDo(t) {
			continue
		}
		for _, r := range t.Runs() {
			if r.Kind == plan.RunProse {
				l.add(r.Line, string(t.ID)+" "+r.Text, fmt.Sprintf(
					"task %s has a Run line that is never run, since %s is not read as a command: "+
						"open the value with the command in backticks, and a script with ./",
					t.ID, plan.Quote(r.Text)))
			}
		}
	}
}
