package state

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/plan"
)

// detectPlans returns a pattern for each layout in use, at the root or in a subfolder, and for the plan that was named.
func (r *Repo) detectPlans() ([]string, error) {
	files, err := r.home.Files("*.md")
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, pattern := range plan.Patterns() {
		found, err := r.discover(pattern)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found, r.hasTasks) {
			patterns = append(patterns, pattern)
		}
	}
	if file, found := r.planFile(r.options.Plan); r.options.Plan != "" && found && !filepath.IsAbs(file) && !matchesAny(patterns, file) {
		patterns = append(patterns, escapePattern(file))
	}
	for _, file := range files {
		if pattern, found := nestedLayout(file); found && !matchesAny(patterns, file) && r.hasTasks(plan.Locate(file)) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns, nil
}

// nestedLayout returns the pattern of a known layout that a subfolder holds the file in.
func nestedLayout(file string) (string, bool) {
	folders := strings.Split(file, "/")
	for i := 1; i < len(folders); i++ {
		if slices.Contains([]string{"archive", "testdata", "fixtures", "node_modules", "vendor"}, folders[i-1]) {
			break
		}
		for _, pattern := range plan.Patterns() {
			if doublestar.MatchUnvalidated(pattern, strings.Join(folders[i:], "/")) {
				return escapePattern(strings.Join(folders[:i], "/")) + "/" + pattern, true
			}
		}
	}
	return "", false
}

// hasTasks tells a plan from a design note that shares its folder. A file that cannot be read counts as a plan.
func (r *Repo) hasTasks(location plan.Location) bool {
	l := &ledger{choice: choice{Location: location}, repo: r}
	return l.readPlan() != nil || len(l.plan.Tasks) > 0 || location.StateDir == filepath.ToSlash(filepath.Dir(location.File))
}

// escapePattern uses classes, since notch.toml reads a backslash as a separator.
func escapePattern(name string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "{", "[{]", "}", "[}]").Replace(name)
}
