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

func (l *ledger) noteRepair(check string, repair shield.Repair) {
	if len(repair.Names) == 0 {
		return
	}
	saved := ""
	if repair.Saved != "" {
		saved = " If that change was yours, take it from " + repair.Saved + "."
	}
	l.note("Home's git hooks or config changed during %s, and are put back: %s.%s", check, someOf(repair.Names), saved)
}
