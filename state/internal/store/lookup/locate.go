package lookup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Locate finds a plan by its name, or by the path of its file or folder.
func Locate(r *repo.Repo, named string, governed []plan.Location) (plan.Location, error) {
	var matches []string
	for _, location := range governed {
		if location.Name == named || location.StoredName() == named {
			matches = append(matches, location.File)
		}
	}
	if len(matches) > 1 {
		return plan.Location{}, fault.BadInput(errcode.AmbiguousPlan, "%d plans are called %s: %s. "+
			"Name one by its path", len(matches), named, prose.SomeOf(matches)).
			WithFix("notch status --plan %s", shell.Quote(matches[0]))
	}
	if len(matches) == 1 {
		return plan.Locate(matches[0]), nil
	}
	if file, found := planFile(r, named); found {
		return plan.Locate(file), nil
	}
	unknown := fault.BadInput(errcode.UnknownPlan, "there is no plan called %q, and no plan file at that path", named)
	if len(governed) == 0 {
		return plan.Location{}, unknown.WithFix("notch status")
	}
	nearest := slices.MinFunc(governed, func(a, b plan.Location) int {
		return levenshtein.ComputeDistance(named, a.Name) - levenshtein.ComputeDistance(named, b.Name)
	})
	unknown.Message += ". The nearest is " + nearest.Name
	return plan.Location{}, unknown.WithFix("notch status --plan %s", shell.Quote(nearest.Name))
}

// planFile returns the plan file at a path that is absolute, or relative to the working directory or to home.
func planFile(r *repo.Repo, typed string) (string, bool) {
	starts := []string{filepath.Join(r.Dir, typed), filepath.Join(r.Home.Root, typed)}
	if filepath.IsAbs(typed) {
		starts = []string{typed}
	}
	for _, start := range starts {
		for _, name := range []string{"", "tasks.md", "PROGRESS.md"} {
			file, err := filepath.EvalSymlinks(filepath.Join(start, name))
			info, statErr := os.Stat(file)
			if err != nil || statErr != nil || !info.Mode().IsRegular() {
				continue
			}
			// A task's worktree holds an old copy of the plan; home's is the one meant.
			for _, root := range []string{r.Here.Root, r.Home.Root} {
				if relative, inside := disk.Within(root, file); inside && r.Exists(relative) {
					return relative, true
				}
			}
			// Loading it refuses a link of the repository's that leads out.
			if relative, inside := disk.Within(r.Home.Root, filepath.Join(start, name)); inside && r.InGit {
				return relative, true
			}
			return filepath.ToSlash(file), true
		}
	}
	return "", false
}
