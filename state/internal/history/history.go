// Package history owns the judging of commits that have been made. It finds those that touch a
// governed plan, puts each through the invariants, and tells which faults later commits have settled.
package history

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/plan"
)

// Request says what to judge.
type Request struct {
	Checkout git.Checkout
	Objects  *revisions.Reader
	Range    revisions.Range
	// Wanted picks the plans.
	Wanted func(plan.Location) bool
	// Proven reports whether the task's tick stands on a journal and a log.
	Proven func(*Snapshot, *plan.Task) bool
}

// Report is what a range of commits shows.
type Report struct {
	// Commits counts the range; Judged, those that change a governed plan.
	Commits, Judged int
	// Faults has the oldest first.
	Faults []*Fault
	// Changed holds the state files and documents that the range changes.
	Changed map[string]bool
	// Removed maps each plan that a commit moved or deleted to the last tree that contained it.
	Removed map[plan.Location]revisions.Tree
}

// Fault is a rule that one commit broke.
type Fault struct {
	invariant.Violation
	Commit *revisions.Revision
	Plan   plan.Location
	// Task is set for a tick without proof.
	Task plan.ID
	// Settled is empty while the fault stands.
	Settled Settlement
}

// walk is one run of Judge.
type walk struct {
	Request
	// configs holds the patterns of each version of notch.toml.
	configs sync.Map
	// lastSeen becomes Report.Removed.
	lastSeen map[plan.Location]revisions.Tree
}

// commitResult is what one commit shows.
type commitResult struct {
	commit   *revisions.Revision
	patterns []string
	changed  []string
	faults   []*Fault
	removed  map[plan.Location]revisions.Tree
}

// Judge judges each commit of the range that has a notch.toml, or whose parent has, as the hook would have.
func Judge(ctx context.Context, request Request) (*Report, error) {
	w := &walk{Request: request, lastSeen: map[plan.Location]revisions.Tree{}}
	tip, err := w.Objects.Commit(w.Range.Tip)
	if err != nil {
		return nil, err
	}
	patterns, err := w.patterns(tip.Files)
	if err != nil {
		return nil, err
	}
	graph := sync.OnceValues(func() (revisions.Graph, error) { return w.Objects.Graph(ctx, w.Range) })
	go func() { _, _ = graph() }()
	results := map[git.OID]*commitResult{}
	// An older notch.toml may have governed other folders, and then git is asked again.
	for asked := -1; asked < len(patterns); {
		asked = len(patterns)
		touching, err := w.Objects.Touching(ctx, w.Range, globs(patterns))
		commits, graphErr := graph()
		if graphErr != nil {
			return nil, graphErr
		}
		if err != nil {
			return nil, err
		}
		due := slices.DeleteFunc(slices.Clone(commits.Commits), func(id git.OID) bool {
			return !touching[id] && !commits.Inflows[id] || results[id] != nil
		})
		found, err := w.judgeAll(ctx, due)
		if err != nil {
			return nil, err
		}
		for _, result := range found {
			results[result.commit.ID] = result
			patterns = sets.Union(patterns, result.patterns)
		}
	}
	commits, _ := graph()
	report := w.report(commits, results)
	return report, w.settle(ctx, report.Faults, tip)
}

func (w *walk) report(graph revisions.Graph, results map[git.OID]*commitResult) *Report {
	report := &Report{Commits: len(graph.Commits), Changed: map[string]bool{}, Removed: w.lastSeen}
	for _, id := range graph.Commits {
		result := results[id]
		if result == nil {
			continue
		}
		if len(result.changed) > 0 {
			report.Judged++
		}
		for _, name := range result.changed {
			report.Changed[name] = true
		}
		report.Faults = append(report.Faults, result.faults...)
		maps.Copy(w.lastSeen, result.removed)
	}
	return report
}

// judgeAll judges the commits in parallel. Each worker takes consecutive commits, since those read the same objects.
func (w *walk) judgeAll(ctx context.Context, commits []git.OID) ([]*commitResult, error) {
	const mostWorkers = 4 // one git process feeds them all
	workers := min(runtime.GOMAXPROCS(0), mostWorkers)
	results, errs := make([]*commitResult, len(commits)), make([]error, workers)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			var memo parsed.Memo
			from, to := len(commits)*worker/workers, len(commits)*(worker+1)/workers
			for i := from; i < to && errs[worker] == nil; i++ {
				results[i], errs[worker] = w.judge(ctx, commits[i], &memo)
				if ctx.Err() != nil {
					errs[worker] = ctx.Err()
				}
			}
		})
	}
	group.Wait()
	return results, fault.First(errs)
}

// patterns returns what the files' notch.toml governs:
// nothing without one, and every known layout under one that cannot be read.
func (w *walk) patterns(files revisions.Tree) ([]string, error) {
	version, err := files.Version(config.FileName)
	if err != nil || version == "" {
		return nil, err
	}
	if known, found := w.configs.Load(version); found {
		return known.([]string), nil
	}
	data, err := files.Read(config.FileName)
	if limit.Exceeded(err) != nil {
		return plan.Patterns(), nil //nolint:nilerr // as for any file that cannot be parsed
	}
	if err != nil {
		return nil, err
	}
	patterns := plan.Patterns()
	if parsed, err := config.Parse(data); err == nil {
		patterns = slices.Clip(Patterns(parsed))
	}
	w.configs.Store(version, patterns)
	return patterns, nil
}
