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
func RefuseViolations(context string, found []invariant.Violation) *Error {
	violations := make([]Violation, len(found))
	for i, v := range found {
		violations[i] = Violation{Rule: int(v.Rule), Code: v.Code, File: v.File, Line: v.Line, Message: v.Message, Fix: v.Fix}
	}
	first, exit := found[0], fault.ExitRefused
	if first.Code == errcode.BadJournal || first.Code == errcode.BadPlan {
		exit = fault.ExitBadInput
	}
	return Detailed(fault.New(exit, first.Code, "%s:\n%s", context, first).WithFix("%s", first.Fix), ErrorDetails{Violations: violations})
}
