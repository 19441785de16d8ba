package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/rubric"
)

// LintRequest asks for the diagnostics of every plan, or of the one that was named.
type LintRequest struct {
	// Fix writes IDs into the plans that have none.
	Fix bool
}

// LintResult holds the warnings of plans that have no error.
type LintResult struct {
	Reply
	Plans       int          `json:"plans_read"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Lint reads the plans. If one has an error, so does Lint, with every diagnostic in its details.
func (r *Repo) Lint(ctx context.Context, request LintRequest) (*LintResult, error) {
	choices, err := r.choices()
	if err != nil {
		return nil, explain(err)
	}
	result := &LintResult{Reply: Reply{Next: []string{"notch status"}, Notes: r.idleOverrides(choices[0])}, Plans: len(choices), Diagnostics: []Diagnostic{}}
	var faulty []Diagnostic
	var unnumbered string
	for _, c := range choices {
		l, err := r.load(c)
		if err == nil && request.Fix && l.plan.Positional && !l.unplanned() {
			err = l.writeIDs(ctx)
		}
		if err != nil {
			return nil, explain(err)
		}
		result.Diagnostics = append(result.Diagnostics, l.diagnostics(l.findings())...)
		result.Notes = append(result.Notes, l.said.notes...)
		faulty = append(faulty, l.diagnostics(l.planErrors())...)
		if l.unplanned() {
			result.Notes = append(result.Notes, l.File+" has no tasks yet.")
		}
		if l.plan.Positional && !l.unplanned() {
			unnumbered = l.address("notch lint --fix")
		} else if len(choices) == 1 {
			result.Next[0] = l.address("notch next")
		}
	}
	if len(faulty) > 0 {
		refusal := fault.New(fault.Refused, "plan_error", "errors in the plan: %d. No task starts until they are mended", len(faulty)).
			WithFix("edit %s:%d, then: notch lint", shell.Operand(faulty[0].File), faulty[0].Line)
		return nil, detailed(refusal, ErrorDetails{Diagnostics: result.Diagnostics, Notes: result.Notes})
	}
	if unnumbered != "" {
		result.Next[0] = unnumbered
	}
	return result, nil
}

// writeIDs is no transition: it needs neither git nor notch.toml, and the next state commit takes it along.
func (l *ledger) writeIDs(ctx context.Context) error {
	if l.repo.inGit {
		unlock, err := l.repo.lock(ctx, stateLock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := l.repo.requireNoLink(l.File); err != nil {
		return err
	}
	numbered := l.plan.WriteIDs()
	if _, err := (replacement{name: l.File, old: l.onDisk, data: numbered}).perform(l.repo); err != nil {
		return err
	}
	l.note("Wrote %d IDs into %s.", len(l.plan.Tasks), l.File)
	return l.setText(numbered)
}

// idleOverrides notes each [plan."name"] table that a typing error may have left without a plan.
func (r *Repo) idleOverrides(c choice) []string {
	names := []string{c.Name}
	for _, location := range c.governed {
		names = append(names, location.Name)
	}
	var notes []string
	for _, name := range r.config.Overridden() {
		if !slices.Contains(names, name) {
			notes = append(notes, config.FileName+" has settings for a plan called "+name+", and there is none.")
		}
	}
	return notes
}

// unplanned reports whether a planner has yet to write the tasks.
func (l *ledger) unplanned() bool {
	return l.workflow.Planner && l.plan.Unplanned()
}

// planErrors returns the faults that stop `start`; findings, the warnings too.
func (l *ledger) planErrors() []plan.Diagnostic {
	if l.unplanned() {
		return l.conflicts()
	}
	return append(l.plan.Errors(), l.plan.Lint(append(codes(l.workflow.Refuse), l.plan.Binding(codes(l.workflow.Lint))...))...)
}

func (l *ledger) findings() []plan.Diagnostic {
	all := l.conflicts()
	if !l.unplanned() {
		all = slices.Concat(l.plan.Diagnostics, l.plan.Lint(codes(slices.Concat(l.workflow.Refuse, l.workflow.Lint))))
	}
	if _, _, err := rubric.FromFrontMatter(l.plan.FrontMatter); err != nil {
		e := explain(err)
		all = append(all, plan.Diagnostic{Line: 1, Severity: plan.SeverityWarning, Code: plan.Code(e.Code), Message: e.Message + ": " + e.Fix})
	}
	slices.SortStableFunc(all, func(a, b plan.Diagnostic) int { return a.Line - b.Line })
	return all
}

// conflicts returns the only errors that a plan without tasks can have.
func (l *ledger) conflicts() []plan.Diagnostic {
	return slices.DeleteFunc(l.plan.Errors(), func(d plan.Diagnostic) bool { return d.Code != plan.CodeConflictMarkers })
}

func codes(names []string) []plan.Code {
	list := make([]plan.Code, len(names))
	for i, name := range names {
		list[i] = plan.Code(name)
	}
	return list
}
