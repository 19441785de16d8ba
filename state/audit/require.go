package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
)

// WeakTick is a tick of the range whose label is below the one required.
type WeakTick struct {
	Tick
	File string `json:"file"`

	key tickKey
}

// tickKey identifies a tick across renumbering and archiving: by the name of its log, or by the task's digest if it has
// no log.
type tickKey struct {
	mark  string
	proof reply.Proof
}

// requiredLabel parses the value of --require, ignoring case and surrounding space.
func requiredLabel(typed reply.Proof) (reply.Proof, error) {
	label := reply.Proof(strings.ToLower(strings.TrimSpace(string(typed))))
	if typed == "" || slices.Contains(reply.Proofs(), label) {
		return label, nil
	}
	return "", fault.BadInput(errcode.Usage, "%q is not a label; these are: %s", typed, prose.SomeOf(reply.Proofs())).
		WithFix("notch audit --help")
}

// findWeakTicks lists the ticks below the required label that the range has made, or has weakened.
func (a *auditRun) findWeakTicks(ctx context.Context) error {
	locations, ends := a.planEnds()
	older, err := a.weakBeforeRange(ctx, locations)
	if err != nil {
		return err
	}
	for _, location := range locations {
		ticks, err := a.weakIn(location, ends[location])
		if err != nil {
			return err
		}
		// A plan that was moved appears under both locations, so each location is counted separately.
		seen := map[tickKey]int{}
		for _, tick := range ticks {
			seen[tick.key]++
			if seen[tick.key] > older[tick.key] {
				a.Weak = append(a.Weak, tick)
			}
		}
	}
	return nil
}

// weakBeforeRange counts the weak ticks that the plans had where the range begins.
func (a *auditRun) weakBeforeRange(ctx context.Context, locations []plan.Location) (map[tickKey]int, error) {
	counts := map[tickKey]int{}
	starts, err := a.rangeStarts(ctx)
	if err != nil {
		return nil, err
	}
	for _, base := range starts {
		for _, location := range locations {
			ticks, err := a.weakIn(location, base.Files)
			if err != nil {
				return nil, err
			}
			for _, tick := range ticks {
				counts[tick.key]++
			}
		}
	}
	return counts, nil
}

// weakIn returns the ticks below the required label that a plan has among those files.
func (a *auditRun) weakIn(location plan.Location, files revisions.Tree) ([]WeakTick, error) {
	s, err := history.Load(location, files)
	if err != nil {
		return nil, err
	}
	var weak []WeakTick
	for _, task := range s.Plan.Tasks {
		if task.Mark != plan.Done || task.IsParent() {
			continue
		}
		tick := tickOf(s, task)
		if !tick.Proof.Below(a.request.Require) {
			continue
		}
		weak = append(weak, WeakTick{Tick: tick, File: location.File, key: keyOf(tick, task)})
	}
	return weak, nil
}

// weakRefusal returns the failure for ticks below the required label, or nil if there are none.
func (a *auditRun) weakRefusal() *fault.Error {
	if len(a.Weak) == 0 {
		return nil
	}
	ticks := make([]string, len(a.Weak))
	for i, tick := range a.Weak {
		ticks[i] = string(tick.ID) + " is " + string(tick.Proof)
	}
	first := a.Weak[0]
	refusal := fault.Refused(errcode.WeakTick, "each tick of the range must be %s or better, and task %s. "+
		"A task earns a better label by landing again; proven takes a test that fails without its change",
		a.request.Require, prose.SomeOf(ticks))
	if !slices.ContainsFunc(a.plans, func(l plan.Location) bool { return l.File == first.File }) {
		refusal.Message += ". Its plan has since been moved or deleted: undo that first"
		return refusal.WithFix("git log -1 --stat -- %s", shell.TopPathspec(first.File))
	}
	return refusal.WithFix("notch reopen %s --reason REASON --plan %s", first.ID, shell.Quote(first.File))
}
