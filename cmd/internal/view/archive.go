package view

import "github.com/notch/notch/state/setup"

// Archive shows where a plan went.
func Archive(t *Text, r *setup.ArchiveResult) { t.Line("Archived %s as %s", r.From, r.To) }
