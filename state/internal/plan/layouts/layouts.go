// Package layouts finds the plans that a repository keeps, by where the tools that write plans put them.
package layouts

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/plan"
)

// Found is a pattern that matches plans, and the reason to take them for plans.
type Found struct {
	Pattern string
	// Layout names the tool that writes such plans, or else says what the file is.
	Layout string
}

// Checklist is the layout of a file that no known tool wrote.
const Checklist = "a checklist"

// layout says where a tool keeps its plans. It may do so in any folder of a repository.
type layout struct {
	tool    string
	pattern string
}

func known() []layout {
	const numbered = "[0-9]*.md"
	return []layout{
		{"spec-workflow", ".spec-workflow/specs/*/tasks.md"},
		{"Kiro or cc-sdd", ".kiro/specs/*/tasks.md"},
		{"spec-kit", "specs/*/tasks.md"},
		{"spec-kit", ".specify/specs/*/tasks.md"},
		{"OpenSpec", "openspec/changes/*/tasks.md"},
		{"heading tasks", ".shinchan-docs/*/PROGRESS.md"},
		{"heading tasks", "docs/**/plans/*.md"},
		{"Conductor", "conductor/tracks/*/plan.md"},
		{"BMAD", "implementation-artifacts/" + numbered},
		{"BMAD", "implementation-artifacts/story-*.md"},
		{"BMAD", "implementation-artifacts/spec-*.md"},
		{"BMAD", "implementation-artifacts/tech-spec-*.md"},
		{"BMAD", "sprint-artifacts/" + numbered},
		{"BMAD", "sprint-artifacts/story-*.md"},
		{"BMAD", "sprint-artifacts/tech-spec-*.md"},
		{"BMAD", "stories/" + numbered},
		{"BMAD", "stories/story-*.md"},
		{"Ralph", ".ralph/fix_plan.md"},
		{"Ralph", ".ralph/@fix_plan.md"},
		{"Ralph", "fix_plan.md"},
		{"Ralph", "@fix_plan.md"},
		{"Ralph", "IMPLEMENTATION_PLAN.md"},
		{"ai-dev-tasks", "tasks/tasks-*.md"},
		{"ai-dev-tasks", "tasks/[0-9]*-tasks-*.md"},
	}
}

// Repository is what a search needs to know.
type Repository struct {
	// Files holds the Markdown files that git tracks or would track.
	Files []string
	// Discover returns the plans that a pattern matches, ignored files too.
	Discover func(pattern string) ([]plan.Location, error)
	// Read returns nil for a file that cannot be read as a plan.
	Read func(plan.Location) *plan.Plan
}

// ofTools returns a pattern for each place where a known tool keeps plans.
func ofTools(r Repository) ([]Found, error) {
	var found []Found
	for _, l := range known() {
		locations, err := r.Discover(l.pattern)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(locations, r.HasTasks) {
			found = append(found, Found{l.pattern, l.tool})
		}
	}
	for _, file := range r.Files {
		if matches(found, file) || isSetAside(file) {
			continue
		}
		if nested, ok := r.layoutOf(file); ok && r.HasTasks(plan.Locate(file)) {
			found = append(found, nested)
		}
	}
	return found, nil
}

// HasTasks tells a plan from a design note that shares its folder. A file that cannot be read counts as a plan.
func (r Repository) HasTasks(location plan.Location) bool {
	p := r.Read(location)
	return p == nil || len(p.Tasks) > 0 || location.StateDir == path.Dir(location.File)
}

// layoutOf returns the known layout that some folder holds the file in.
func (r Repository) layoutOf(file string) (Found, bool) {
	folders := strings.Split(file, "/")
	for i := 1; i < len(folders); i++ {
		for _, l := range known() {
			if doublestar.MatchUnvalidated(l.pattern, strings.Join(folders[i:], "/")) {
				return Found{Escape(strings.Join(folders[:i], "/")) + "/" + l.pattern, l.tool}, true
			}
		}
	}
	// OpenSpec changes can be grouped in subfolders. Each group gets its own pattern, since a pattern for all groups
	// would match the archive too.
	if doublestar.MatchUnvalidated("**/openspec/changes/*/*/**/tasks.md", file) {
		return Found{Escape(path.Dir(path.Dir(file))) + "/*/tasks.md", "OpenSpec"}, true
	}
	if doublestar.MatchUnvalidated("**/{stories,implementation-artifacts,sprint-artifacts}/**/*.md", file) {
		p := r.Read(plan.Locate(file))
		return Found{Escape(path.Dir(file)) + "/*.md", "BMAD"}, p != nil && p.Story
	}
	return Found{}, false
}

func matches(found []Found, file string) bool {
	return slices.ContainsFunc(found, func(f Found) bool { return doublestar.MatchUnvalidated(f.Pattern, file) })
}

// isSetAside reports whether the file is in a folder of archived plans, samples or third-party files.
func isSetAside(file string) bool {
	const aside = " archive archives archived _archive .archive testdata fixtures __fixtures__ node_modules vendor " +
		"third_party template templates example examples sample samples _bmad .bmad .bmad-core bmad-core .worktrees "
	return inFolder(file, func(name string) bool { return strings.Contains(aside, " "+strings.ToLower(name)+" ") })
}

func inFolder(file string, is func(name string) bool) bool {
	folders := strings.Split(file, "/")
	return slices.ContainsFunc(folders[:len(folders)-1], is)
}

// Escape returns a pattern that matches the path alone.
// It uses classes, since notch.toml reads a backslash as a separator.
func Escape(name string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "{", "[{]", "}", "[}]").Replace(name)
}
