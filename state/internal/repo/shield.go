package repo

import (
	"context"
	"fmt"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/check/shield"
)

// Shield returns what keeps checks from changing home's git hooks and config.
func (r *Repo) Shield() shield.Shield { return shield.Shield{Home: r.Home, Dir: r.Private("shield")} }

// KilledCheck is used in a note in place of the name of a check, which is no longer known.
const KilledCheck = "a check that was killed"

// RepairAfterKill puts back the git hooks and config that a killed check has left changed, and says so.
// A failure is only a note, since the next command tries again.
func (r *Repo) RepairAfterKill(ctx context.Context) []string {
	if !r.InGit {
		return nil
	}
	repair, err := r.Shield().Recover(ctx)
	notes := RepairNotes(KilledCheck, repair)
	if err != nil {
		notes = append(notes, fmt.Sprintf("Home's git hooks and config may be as %s left them: %v.", KilledCheck, err))
	}
	return notes
}

// RepairNotes says what was put back after a check, if anything was.
func RepairNotes(check string, repair shield.Repair) []string {
	if len(repair.Names) == 0 {
		return nil
	}
	names := prose.SomeOf(repair.Names)
	note := fmt.Sprintf("Home's git hooks or config changed during %s, and are put back: %s.", check, names)
	if repair.Saved != "" {
		note += " If that change was yours, take it from " + repair.Saved + "."
	}
	return []string{note}
}
