package repo

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
)

// Patterns returns the patterns of the governed plans.
func (r *Repo) Patterns() []string { return history.Patterns(r.Config) }

// GovernedPlans returns the plans of home that notch.toml governs.
func (r *Repo) GovernedPlans() ([]plan.Location, error) { return r.Discover(r.Patterns()...) }

// Discover returns the plans of home that match one of the patterns.
func (r *Repo) Discover(patterns ...string) ([]plan.Location, error) {
	return plan.Discover(os.DirFS(r.Home.Root), patterns)
}

// MatchesAny reports whether a slash path matches one of the globs.
func MatchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, file)
	})
}

// WithArchives returns the plans, and then the archived ones.
func (r *Repo) WithArchives(plans []plan.Location) ([]plan.Location, error) {
	for _, pattern := range r.Patterns() {
		archived := plan.Locate(pattern).Archived(time.Time{}).File
		// An archive that dates its folders has a prefix before the name.
		places := []string{strings.Replace(archived, time.Time{}.Format(time.DateOnly)+"-", "", 1)}
		if plan.Locate(pattern).Dialect() == plan.Conductor { // older tracks were archived in place
			places = append(places, path.Join(path.Dir(pattern), "archive", path.Base(pattern)))
		}
		found, err := r.Discover(places...)
		if err != nil {
			return nil, err
		}
		plans = append(plans, found...)
	}
	return plans, nil
}

// StateFiles returns the plan's state files and folders.
func StateFiles(l plan.Location) []string {
	return []string{l.File, l.JournalDir(), l.Discoveries(), l.LogDir(), l.ReviewDir()}
}

// StateTest is StateOf for the governed plans. Where they cannot be listed, no path is a state file.
func (r *Repo) StateTest() func(path string) bool {
	locations, _ := r.GovernedPlans()
	return StateOf(locations)
}

// StateOf returns a test of whether a path is a state file of one of the plans.
func StateOf(plans []plan.Location) func(path string) bool {
	roots := map[string]bool{}
	for _, location := range plans {
		for _, name := range StateFiles(location) {
			roots[name] = true
		}
	}
	return func(name string) bool {
		for !roots[name] {
			slash := strings.LastIndexByte(name, '/')
			if slash < 0 {
				return false
			}
			name = name[:slash]
		}
		return true
	}
}

// Among returns a test of whether a path is one of the names.
func Among(names []string) func(string) bool {
	listed := sets.Of(names)
	return func(name string) bool { return listed[name] }
}
