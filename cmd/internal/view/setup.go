package view

import (
	"strings"

	"github.com/notch/notch/hooks"
	"github.com/notch/notch/state"
)

// Initialized is the result of `init`. Hook is nil when none was asked for.
type Initialized struct {
	*state.InitResult
	Hook *hooks.InstallResult `json:"hook,omitempty"`
}

// Init says what was found and what was written.
func Init(t *Text, r *Initialized) {
	if r.Wrote {
		t.Line("Wrote notch.toml (workflow %s). Nothing is committed yet.", r.Workflow)
	} else {
		t.Line("Kept notch.toml as it is (workflow %s).", r.Workflow)
	}
	if len(r.Plans) == 0 {
		t.Line("Found no plan. notch looks for %s.", names(r.Patterns, 8))
	}
	each(t, r.Plans, 8, "plans", func(file string) { t.Line("Plan: %s", file) })
	if len(r.Projects) > 0 {
		t.Line("Project: %s", names(r.Projects, 8))
	}
	for _, c := range r.Checks {
		t.Line("Check %s: %s", c.Name, c.Command)
	}
	if r.Hook == nil {
		t.Line("Installed no hook.")
		return
	}
	t.hookStatus(r.Hook.Status, "")
	t.notes(r.Hook.Changes)
}

// Scaffold shows a new plan.
func Scaffold(t *Text, s *state.NewResult) {
	t.Line("%s", strings.TrimSpace("Wrote "+s.File+". "+s.Advice))
	if len(s.Documents) > 0 {
		t.Line("Fill in these too: %s", names(s.Documents, 8))
	}
}

// Approval shows what stands approved.
func Approval(t *Text, a *state.ApproveResult) {
	for _, document := range a.Documents {
		t.Line("Approved %s (%s)", document.File, document.SHA256[:min(len(document.SHA256), 12)])
	}
}

// Adoption shows the ticks that were accepted.
func Adoption(t *Text, a *state.AdoptResult) {
	if len(a.Adopted) == 0 {
		t.Line("There is no tick to adopt.")
	} else {
		t.Line("Adopted %s as unproven: %s", count(len(a.Adopted), "tick"), names(a.Adopted, 20))
	}
}

// Archival shows where a plan went.
func Archival(t *Text, a *state.ArchiveResult) { t.Line("Archived %s as %s", a.From, a.To) }

// Build is the result of `version`.
type Build struct {
	state.Reply
	Version string `json:"version"`
	Go      string `json:"go"`
}

// Version shows which notch this is.
func Version(t *Text, b *Build) { t.Line("notch %s, built with %s", b.Version, b.Go) }
