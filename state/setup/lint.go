package setup

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// LintRequest asks for the diagnostics of every plan, or of the one that was named.
type LintRequest struct {
	// Fix writes IDs into the plans that have none.
	Fix bool
}

// LintResult holds the warnings of plans that have no error.
type LintResult struct {
	reply.Reply
	Plans       int                `json:"plans_read"`
	Diagnostics []reply.Diagnostic `json:"diagnostics"`
}

// Lint reads the plans. If one has an error, so does Lint, with every diagnostic in its details.
func Lint(ctx context.Context, r *repo.Repo, request LintRequest) (*LintResult, error) {
	choices, err := lookup.Choices(r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result := &LintResult{Plans: len(choices), Diagnostics: []reply.Diagnostic{}}
	result.Next = []string{"notch status"}
	result.Notes = IdleOverrides(r, choices[0])
	var faulty []reply.Diagnostic
	var unnumbered string
	for _, c := range choices {
		s, err := store.Load(r, c)
		if err == nil && request.Fix && s.Plan.Positional && !s.Unplanned() {
			s, err = s.WriteIDs(ctx)
		}
		if err != nil {
			return nil, reply.Explain(err)
		}
		result.Diagnostics = append(result.Diagnostics, s.Diagnostics(policy.Diagnostics(s))...)
		result.Notes = append(result.Notes, s.Notes.List...)
		faulty = append(faulty, s.Diagnostics(policy.PlanErrors(s))...)
		if s.Unplanned() {
			result.Notes = append(result.Notes, s.File+" has no tasks yet.")
		}
		if s.Plan.Positional && !s.Unplanned() {
			unnumbered = s.Runnable("notch lint --fix")
		} else if len(choices) == 1 {
			result.Next[0] = s.Runnable("notch next")
		}
	}
	if len(faulty) > 0 {
		refusal := fault.Refused(errcode.PlanError, "errors in the plan: %d. No task starts until they are mended",
			len(faulty)).WithFix("edit %s:%d, then: notch lint", shell.Operand(faulty[0].File), faulty[0].Line)
		return nil, reply.Detailed(refusal, reply.ErrorDetails{Diagnostics: result.Diagnostics, Notes: result.Notes})
	}
	if unnumbered != "" {
		result.Next[0] = unnumbered
	}
	return result, nil
}

// IdleOverrides returns a note for each [plan."name"] table that matches no plan, which is usually a typo.
func IdleOverrides(r *repo.Repo, c store.Choice) []string {
	names := []string{c.Name}
	for _, location := range c.Governed {
		names = append(names, location.Name)
	}
	var notes []string
	for _, name := range r.Config.Overridden() {
		if !slices.Contains(names, name) {
			notes = append(notes, config.FileName+" has settings for a plan called "+name+", and there is none.")
		}
	}
	return notes
}
