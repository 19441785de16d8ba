package state

import (
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/plan"
)

// Reply is the part that every result has.
type Reply struct {
	// Next holds the commands that can follow, the most useful first.
	Next []string `json:"next"`
	// Notes say what else happened, or deserves a look.
	Notes []string `json:"notes,omitempty"`
	// Plan is the name of the plan that the command was about.
	Plan string `json:"plan,omitempty"`
}

// Common returns the Reply that a result embeds.
func (r *Reply) Common() *Reply { return r }

// Result is what any method of Repo returns.
type Result interface{ Common() *Reply }

// Severity says how much a Diagnostic matters.
type Severity string

// The severities. An error stops `start`.
const (
	SeverityError   = Severity(plan.SeverityError)
	SeverityWarning = Severity(plan.SeverityWarning)
)

// Diagnostic is something wrong with a plan.
type Diagnostic struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
}

func (l *ledger) diagnostics(found []plan.Diagnostic) []Diagnostic {
	diagnostics := make([]Diagnostic, len(found))
	for i, d := range found {
		diagnostics[i] = Diagnostic{File: l.File, Line: d.Line, Severity: Severity(d.Severity), Code: Code(d.Code), Message: d.Message}
	}
	return diagnostics
}

// onPlan runs a command on the chosen plan. It makes every command that the
// result or the error suggests one that works when pasted.
func onPlan[R Result](r *Repo, command func(*ledger) (R, error)) (R, error) {
	return onChosen(r.choose, command)
}

func onChosen[R Result](choose func() (*ledger, error), command func(*ledger) (R, error)) (R, error) {
	var none R
	l, err := choose()
	if err != nil {
		return none, explain(err)
	}
	result, err := command(l)
	if err != nil {
		e := explain(err)
		e.Fix, e.Details.Notes = l.address(e.Fix), l.said.notes
		return none, e
	}
	reply := result.Common()
	reply.Plan, reply.Notes = l.Name, l.said.notes
	for i, next := range reply.Next {
		reply.Next[i] = l.address(next)
	}
	return result, nil
}

// address names the plan in a suggested command where that is needed, and
// sends it home when the working directory has just been removed.
func (l *ledger) address(command string) string {
	steps := shell.Steps(command)
	for i, step := range steps {
		arguments, ours := strings.CutPrefix(step, "notch ")
		if !ours {
			continue
		}
		name, _, _ := strings.Cut(arguments, " ")
		if l.flag != "" && name != "init" && name != "new" && name != "sync" && !strings.Contains(step, " --plan ") {
			arguments += " --plan " + shell.Quote(l.flag)
		}
		if l.said.dirRemoved {
			arguments = "-C " + shell.Quote(l.repo.home.Root) + " " + arguments
		}
		steps[i] = "notch " + arguments
	}
	return strings.Join(steps, " && ")
}

// Assessment is the part of a report that says whether all is well. A report that finds a fault is no error of the method's.
type Assessment struct {
	Reply
	// Failure is nil when all is well.
	Failure *Error `json:"error,omitempty"`
}
