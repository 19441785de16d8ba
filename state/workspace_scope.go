package state

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// scope says which files of a tree are not a task's work. A plan counts whether
// it is in home or only in the tree, so that archiving one makes no evidence stale.
func (l *ledger) scope(tree git.Checkout, place site, kept []string, base git.OID) (git.Scope, error) {
	plans := l.allPlans()
	if tree != l.repo.home {
		found, err := plan.Discover(os.DirFS(tree.Root), l.repo.patterns())
		if err != nil {
			return git.Scope{}, err
		}
		plans = append(plans, found...)
	}
	return git.Scope{
		IsState: stateOf(plans), Base: base,
		Frozen: slices.Concat(kept, place.madeBySetup(tree.Root)), Scratch: slices.Collect(maps.Keys(place.copied())),
	}, nil
}

// stateOf returns a test of whether a path is a state file of one of the plans.
func stateOf(plans []plan.Location) func(path string) bool {
	roots := map[string]bool{}
	for _, location := range plans {
		for _, name := range stateFiles(location) {
			roots[name] = true
		}
	}
	return func(path string) bool {
		for ; !roots[path]; path = path[:strings.LastIndexByte(path, '/')] {
			if !strings.Contains(path, "/") {
				return false
			}
		}
		return true
	}
}
