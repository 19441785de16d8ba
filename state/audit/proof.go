package audit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/proofpage"
	"github.com/notch/notch/state/internal/reply"
)

// ProofPage returns the range's ticks as Markdown of at most the given number of bytes. It needs WithProof.
func (a *AuditResult) ProofPage(most int) string { return a.Proof.Render(most) }

// planEnds returns the range's plans, and for each the last tree that contains it. That is the tip unless the plan was
// moved or deleted, so archiving a plan does not hide its ticks.
func (a *auditRun) planEnds() ([]plan.Location, map[plan.Location]revisions.Tree) {
	ends := map[plan.Location]revisions.Tree{}
	maps.Copy(ends, a.report.Removed)
	for _, location := range a.plans {
		ends[location] = a.tip.Files
	}
	byFile := func(a, b plan.Location) int { return cmp.Compare(a.File, b.File) }
	return slices.SortedFunc(maps.Keys(ends), byFile), ends
}

// rangeStarts returns the commits at which the range begins.
func (a *auditRun) rangeStarts(ctx context.Context) ([]*revisions.Revision, error) {
	var starts []*revisions.Revision
	for _, less := range a.span.Less {
		fork, err := a.repo.Here.Commits().MergeBase(ctx, less, a.span.Tip)
		if err != nil {
			return nil, err
		}
		start, err := a.objects.Commit(cmp.Or(fork, less))
		if err != nil {
			return nil, err
		}
		starts = append(starts, start)
	}
	return starts, nil
}

func keyOf(tick Tick, task *plan.Task) tickKey {
	if tick.Log == "" {
		return tickKey{mark: task.Digest(), proof: tick.Proof}
	}
	return tickKey{mark: path.Base(tick.Log), proof: tick.Proof}
}

// collectProof lists the plans that the range changes, with the ticks that it adds or relabels.
func (a *auditRun) collectProof(ctx context.Context) error {
	starts, err := a.rangeStarts(ctx)
	if err != nil {
		return err
	}
	if len(starts) > 0 {
		a.before, _ = committedConfig(starts[0]) // one that cannot be read has no checks
	}
	a.Proof.Checks = a.changedChecks()
	locations, ends := a.planEnds()
	changed := slices.Collect(maps.Keys(a.report.Changed))
	for _, location := range locations {
		if !slices.ContainsFunc(changed, location.Owns) {
			continue
		}
		older, err := ticksAt(location, starts)
		if err != nil {
			return err
		}
		s, err := history.Load(location, ends[location])
		if err != nil {
			return err
		}
		a.Moved = append(a.Moved, location.File)
		a.Proof.Plans = append(a.Proof.Plans, proofSince(s, older))
	}
	return nil
}

// ticksAt counts the ticks that a plan has in those commits.
func ticksAt(location plan.Location, commits []*revisions.Revision) (map[tickKey]int, error) {
	counts := map[tickKey]int{}
	for _, commit := range commits {
		s, err := history.Load(location, commit.Files)
		if err != nil {
			return nil, err
		}
		for _, task := range s.Plan.Tasks {
			if task.Mark == plan.Done && !task.IsParent() {
				counts[keyOf(tickOf(s, task), task)]++
			}
		}
	}
	return counts, nil
}

// proofSince returns the plan's progress, and its ticks other than those counted in older. It decrements older.
func proofSince(s *history.Snapshot, older map[tickKey]int) proofpage.Plan {
	moved := proofpage.Plan{Name: s.Name}
	for _, task := range s.Plan.Tasks {
		if task.IsParent() {
			continue
		}
		moved.Total++
		if task.Mark != plan.Done {
			continue
		}
		moved.Done++
		tick := tickOf(s, task)
		key := keyOf(tick, task)
		if older[key] > 0 {
			older[key]--
			continue
		}
		moved.Ticks = append(moved.Ticks, shownTick(tick, s.State(task)))
	}
	return moved
}

func shownTick(tick Tick, state flow.Task) proofpage.Tick {
	shown := proofpage.Tick{ID: string(tick.ID), Title: tick.Title, Proof: tick.Proof, Waivers: tick.Waivers}
	if tick.Log == "" {
		return shown
	}
	shown.NamedTests = reply.NamedTestsOf(state)
	shown.ChangedCheck = len(state.Dropped()) > 0
	if state.SignedOff() {
		shown.SignOff = state.Landed.Reason
	}
	return shown
}
