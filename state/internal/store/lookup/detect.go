package lookup

import (
	"context"
	"path/filepath"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/layouts"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// SearchPlans looks for plans in all of home, whatever notch.toml governs.
func SearchPlans(ctx context.Context, r *repo.Repo) (layouts.Survey, error) {
	files, err := r.Home.Files(ctx, ":(icase)*.md", ":(icase)todo.txt", ":(icase)plan.txt", ":(icase)tasks.txt")
	if err != nil {
		return layouts.Survey{}, err
	}
	home := searchable(r)
	for _, file := range files {
		if r.Exists(file) {
			home.Files = append(home.Files, file)
		}
	}
	return layouts.Search(home)
}

// DetectPlans returns the patterns that a first `init` would write.
func DetectPlans(ctx context.Context, r *repo.Repo) ([]string, error) {
	survey, err := SearchPlans(ctx, r)
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, found := range survey.Found {
		patterns = append(patterns, found.Pattern)
	}
	return patterns, nil
}

// NamedPattern returns a pattern for the plan file at a typed path. It is false if the repository has none there.
func NamedPattern(r *repo.Repo, typed string) (string, bool) {
	file, found := planFile(r, typed)
	if !found || filepath.IsAbs(file) {
		return "", false
	}
	return config.FilePattern(layouts.Escape(file)), true
}

func searchable(r *repo.Repo) layouts.Repository {
	return layouts.Repository{
		Discover: func(pattern string) ([]plan.Location, error) { return r.Discover(pattern) },
		Read: func(location plan.Location) *plan.Plan {
			p, _ := store.ReadPlan(r, location)
			return p
		},
	}
}

// HasTasks tells a plan from a design note that shares its folder. A file that cannot be read counts as a plan.
func HasTasks(r *repo.Repo, location plan.Location) bool { return searchable(r).HasTasks(location) }
