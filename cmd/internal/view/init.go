package view

import (
	"github.com/notch/notch/hooks"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/setup"
)

// Initialized is the result of `init`. Hook is nil when none was asked for.
type Initialized struct {
	*setup.InitResult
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
		t.Line("Found no plan. New ones are to match %s.", prose.List(r.Patterns, 8))
	}
	for _, layout := range r.Layouts {
		t.Line("Found %s: %s", layout.Pattern, layout.Why)
	}
	each(t, r.Plans, 8, "plans", func(file string) { t.Line("Plan: %s", file) })
	if len(r.Projects) > 0 {
		t.Line("Project: %s", prose.List(r.Projects, 8))
	}
	for _, c := range r.Checks {
		t.Line("Check %s: %s", c.Name, c.Command)
		if c.Why != "" {
			t.Line("  from %s", prose.Clip(c.Why, 300))
		}
	}
	each(t, r.Uncovered, 12, "parts", func(part setup.Uncovered) {
		t.Line("Not tested: %s in %s, since %s.", part.Kind, folderName(part.Folder), part.Why)
	})
	if r.Wrote && len(r.Checks) > 0 {
		t.Line("Nothing was run. `notch doctor --checks` tries the checks once.")
	}
	if r.Hook == nil {
		t.Line("Installed no hook.")
		return
	}
	t.hookStatus(r.Hook.Status, "")
	t.notes(r.Hook.Changes)
}

func folderName(folder string) string {
	if folder == "." {
		return "the root"
	}
	return folder
}
