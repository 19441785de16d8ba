package reply

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
)

// Violation is one broken invariant.
type Violation struct {
	Rule    int          `json:"rule"`
	Code    errcode.Code `json:"code"`
	File    string       `json:"file"`
	Line    int          `json:"line"`
	Message string       `json:"message"`
	Fix     string       `json:"fix"`
}

// RefuseViolations fails with the code and the fix of the first violation.
func RefuseViolations(summary string, found []invariant.Violation) *Error {
	violations := make([]Violation, len(found))
	for i, v := range found {
		violations[i] = Violation{
			Rule: int(v.Rule), Code: v.Code, File: v.File, Line: v.Line, Message: v.Message, Fix: v.Fix,
		}
	}
	first := found[0]
	exit := fault.ExitRefused
	if first.Code == errcode.BadJournal || first.Code == errcode.BadPlan {
		exit = fault.ExitBadInput
	}
	refusal := fault.New(exit, first.Code, "%s:\n%s", summary, first).WithFix("%s", first.Fix)
	return Detailed(refusal, ErrorDetails{Violations: violations})
}
