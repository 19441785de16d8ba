package compare

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/results"
)

// atStake returns the base's tests that need a run on the new code: those that are missing from the task's run, and
// those that share a process with a changed test file. It returns nil if all the tests must run.
func (s *Subject) atStake(base Run) []testID {
	if base.Nameless || s.Now.Nameless || s.Change.Declared.Support || len(s.Standing.owed) > 0 {
		return nil
	}
	p := s.pairWith(base)
	touched := s.gone(p, base)
	reached, loaded := map[string]bool{}, map[string]bool{}
	for _, id := range slices.Concat(p.base.ids, p.now.ids) {
		loaded[id.File] = true
		for _, file := range s.changedFilesOf(id) {
			reached[file] = true
			touched = append(touched, id)
		}
	}
	// A changed file in which no test ran may be a helper of any test.
	if len(reached) < len(s.changedFiles()) {
		return nil
	}
	processes := map[results.Unit]bool{}
	for _, id := range touched {
		process, isApart := id.Process()
		if !isApart {
			return nil
		}
		processes[process] = true
	}
	only := p.base.where(func(id testID) bool {
		process, _ := id.Process()
		return processes[process]
	})
	if len(only) == 0 || len(only) == len(p.base.ids) || s.Change.IsImported(loaded) {
		return nil
	}
	return only
}

// changedFilesOf returns the changed files that hold a test. Where its runner names no file, several may.
func (s *Subject) changedFilesOf(id testID) []string {
	if s.changedFiles()[id.File] {
		return []string{id.File}
	}
	declared := s.Change.Declared
	return slices.Concat(declared.Old.FilesOf(id.File, id.Name), declared.New.FilesOf(id.File, id.Name))
}

// needsOthers reports whether a test that passed on the base fails there when only these run, as one does that reads
// a file which another writes.
func (s *Subject) needsOthers(ctx context.Context, base Run, only []testID) (bool, error) {
	control, err := s.Lab.Run(ctx, Base, only)
	whole, part := indexOf(base), indexOf(control)
	return slices.ContainsFunc(only, func(id testID) bool { return whole.passes(id) && !part.passes(id) }), err
}

// rewritten returns the lost tests if all lie in files that the task has changed, and otherwise nil.
func (s *Subject) rewritten(base Run, lost []string) []testID {
	isLost := map[string]bool{}
	for _, name := range lost {
		isLost[name] = true
	}
	found := indexOf(base).where(func(id testID) bool { return isLost[id.String()] && len(s.changedFilesOf(id)) > 0 })
	if len(found) == 0 || len(found) != len(isLost) {
		return nil
	}
	return found
}

// allFail reports whether each of the tests fails in the run, or does not build.
func allFail(run Run, tests []testID) bool {
	x := indexOf(run)
	return !slices.ContainsFunc(tests, func(id testID) bool { return !x.fails(id) && (x.has(id) || !run.Broke(id)) })
}
