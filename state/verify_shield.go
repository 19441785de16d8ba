package state

import (
	"context"
	"errors"
	"fmt"

	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/check/shield"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
)

func (r *Repo) shield() shield.Shield { return shield.Shield{Home: r.home, Dir: r.private("shield")} }

// runShielded runs a check, and leaves home's hooks and git config as they were, however it ends.
func (l *ledger) runShielded(
	ctx context.Context, name flow.CheckName, spec check.Spec, smoke config.Smoke,
) (ran check.SmokeResult, err error) {
	raised, err := l.repo.shield().Raise()
	if err != nil {
		return ran, fmt.Errorf("note git's hooks and config before check %s: %w", name, err)
	}
	l.noteRepair(killedCheck, raised.Earlier)
	if name == flow.CheckSetup {
		spec.Env = append(spec.Env, raised.SetupEnv()...)
	}
	if name == flow.CheckSmoke {
		ran, err = check.Smoke(ctx, smokeSpec(spec, smoke))
	} else {
		ran.Result, err = check.Run(ctx, spec)
	}
	repair, repairErr := raised.Lower()
	l.noteRepair(string(name), repair)
	if repairErr != nil {
		return ran, errors.Join(err, fmt.Errorf("put git's hooks and config back after check %s: %w", name, repairErr))
	}
	return ran, err
}

const killedCheck = "a check that was killed"

// RepairAfterKill puts back the git hooks and config that a killed check has left changed, and says so.
// A failure is only a note, since the next command tries again.
func (r *Repo) RepairAfterKill() []string {
	if !r.inGit {
		return nil
	}
	repair, err := r.shield().Recover()
	notes := repairNotes(killedCheck, repair)
	if err != nil {
		notes = append(notes, fmt.Sprintf("Home's git hooks and config may be as %s left them: %v.", killedCheck, err))
	}
	return notes
}

func (l *ledger) noteRepair(check string, repair shield.Repair) {
	l.said.notes = append(l.said.notes, repairNotes(check, repair)...)
}

func repairNotes(check string, repair shield.Repair) []string {
	if len(repair.Names) == 0 {
		return nil
	}
	names := someOf(repair.Names)
	note := fmt.Sprintf("Home's git hooks or config changed during %s, and are put back: %s.", check, names)
	if repair.Saved != "" {
		note += " If that change was yours, take it from " + repair.Saved + "."
	}
	return []string{note}
}
