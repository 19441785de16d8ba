package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/plan/field"
)

func formatCodes() []Code {
	return []Code{CodeInexactFiles, CodeStepCount, CodeNoVerification, CodeUnreadRun}
}

// ErrorCodes returns the codes that are errors in this plan, though they are warnings in others.
func (p *Plan) ErrorCodes(codes []Code) []Code {
	return slices.DeleteFunc(slices.Clone(codes), func(c Code) bool { return p.severityOf(c) == c.severity() })
}

// severityOf makes a fault of the micro-task format an error in a plan that a planner wrote for a request.
func (p *Plan) severityOf(code Code) Severity {
	if slices.Contains(formatCodes(), code) && strings.Contains("\n"+strings.ToLower(p.FrontMatter), "\nrequest:") {
		return SeverityError
	}
	return code.severity()
}

func inexactFiles(t *Task) string {
	const example = "\"- Modify: `src/app.go`\""
	listed := t.value(field.FilesKey)
	for entry := range strings.Lines(listed) {
		h, ok := field.ReadHead(entry)
		if ok && lex.OpensWith(h.Name, "create", "modify") && field.FilesIn(entry) == nil && !namesNoFile(h.Rest) {
			return fmt.Sprintf("has no path in %s: write it like %s", quote(strings.TrimSpace(entry)), example)
		}
	}
	for _, file := range t.Files {
		if strings.HasSuffix(file, "/") || strings.Contains(file, "*") {
			return fmt.Sprintf("declares %s, which is not one file: list each by its path", quote(file))
		}
	}
	if t.Files == nil && !namesNoFile(listed) {
		return `declares no files: add "**Files:**" with a list like ` + example + `, or "**Files:** none"`
	}
	return ""
}

func namesNoFile(value string) bool { return lex.OpensWith(lex.SkipSymbols(value), "none", "n/a") }

func stepCount(t *Task) string {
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

func noVerification(t *Task) string {
	if t.Verify != nil || slices.ContainsFunc(t.Runs(), func(r Run) bool { return r.Kind == RunCheck }) {
		return ""
	}
	return "has no command that verifies it: " +
		"add \"Run: `COMMAND`\", or \"Run:\" above a shell fence, and then \"Expected: …\""
}

func (l *linter) unreadRuns() {
	for _, t := range l.Tasks {
		if !t.leftToDo() {
			continue
		}
		for _, r := range t.Runs() {
			if r.Kind == RunProse {
				l.add(r.Line, string(t.ID)+" "+r.Text, fmt.Sprintf(
					"task %s has a Run line that is never run, since %s is not read as a command: "+
						"open the value with the command in backticks, and a script with ./",
					t.ID, quote(r.Text)))
			}
		}
	}
}
