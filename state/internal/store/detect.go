package store

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// DetectPlans returns a pattern for each layout in use, at the root or in a subfolder, and for the plan that was named.
func DetectPlans(ctx context.Context, r *repo.Repo) ([]string, error) {
	files, err := r.Home.Files(ctx, "*.md")
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, pattern := range plan.Patterns() {
		found, err := r.Discover(pattern)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found, func(location plan.Location) bool { return HasTasks(r, location) }) {
			patterns = append(patterns, pattern)
		}
	}
	named, found := planFile(r, r.Options.Plan)
	if r.Options.Plan != "" && found && !filepath.IsAbs(named) && !repo.MatchesAny(patterns, named) {
		patterns = append(patterns, escapePattern(named))
	}
	for _, file := range files {
		pattern, found := nestedLayout(file)
		if found && !repo.MatchesAny(patterns, file) && HasTasks(r, plan.Locate(file)) {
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

// HasTasks tells a plan from a design note that shares its folder. A file that cannot be read counts as a plan.
func HasTasks(r *repo.Repo, location plan.Location) bool {
	s := Unread(r, Choice{Location: location})
	if err := s.readPlan(); err != nil {
		return true
	}
	return len(s.Plan.Tasks) > 0 || location.StateDir == filepath.ToSlash(filepath.Dir(location.File))
}

// escapePattern uses classes, since notch.toml reads a backslash as a separator.
func escapePattern(name string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "{", "[{]", "}", "[}]").Replace(name)
}
