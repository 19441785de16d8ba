package layouts_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/layouts"
)

// search takes paths with open tasks, unless a path opens with "=" for ticked ones, "!" for none or "+" for a story.
func search(t *testing.T, paths string) string {
	t.Helper()
	const open = "- [ ] A\n- [ ] B\n- [ ] C\n"
	texts := map[string]string{"": open, "=": "- [x] A\n", "!": "Prose.\n", "+": "## Tasks / Subtasks\n" + open}
	files := fstest.MapFS{}
	r := layouts.Repository{
		Discover: func(pattern string) ([]plan.Location, error) { return plan.Discover(files, []string{pattern}) },
		Read: func(l plan.Location) *plan.Plan {
			p, _ := l.Dialect().Parse(files[l.File].Data)
			return p
		},
	}
	for written := range strings.FieldsSeq(paths) {
		name := strings.TrimLeft(written, "=!+")
		files[name] = &fstest.MapFile{Data: []byte(texts[strings.TrimSuffix(written, name)])}
		r.Files = append(r.Files, name)
	}
	survey, err := layouts.Search(r)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, found := range survey.Found {
		got = append(got, found.Pattern)
	}
	for _, other := range survey.Others {
		got = append(got, "?"+other)
	}
	return strings.Join(got, " ")
}

func TestSearch(t *testing.T) {
	for paths, want := range map[string]string{
		"conductor/tracks/a/plan.md conductor/tracks.md conductor/workflow.md": "conductor/tracks/*/plan.md",
		"out/implementation-artifacts/1-2-a.md out/implementation-artifacts/epic-1-retro.md _bmad/stories/1.md": "" +
			"out/implementation-artifacts/[0-9]*.md",
		"+docs/stories/sprint/US-7.md docs/stories/ideas.md": "docs/stories/sprint/*.md",
		".ralph/fix_plan.md templates/fix_plan.md":           ".ralph/fix_plan.md",
		"web/tasks/tasks-a.md web/tasks/prd-a.md":            "web/tasks/tasks-*.md",
		"openspec/changes/g/a/tasks.md openspec/changes/archive/b/tasks.md openspec/changes/g/archive/c/tasks.md": "" +
			"openspec/changes/g/*/tasks.md",
		"[a]/specs/x/tasks.md": "[[]a]/specs/*/tasks.md",

		"Todo.md docs/PLAN.md ROADMAP.md":          "Todo.md docs/PLAN.md",
		"=TODO.md ROADMAP.md":                      "TODO.md ROADMAP.md",
		"specs/a/tasks.md TODO.md":                 "specs/*/tasks.md ?TODO.md",
		"=specs/a/tasks.md specs/a/plan.md":        "specs/*/tasks.md",
		"=specs/a/tasks.md PLAN.md":                "specs/*/tasks.md PLAN.md",
		"plans/spring.md plans/README.md":          "plans/spring.md",
		"notes/spring.md":                          "?notes/spring.md",
		"!TODO.md !docs/plans/a.md":                "",
		".github/plan.md CONTRIBUTING.md":          "",
		"docs/test-plan.md node_modules/a/TODO.md": "",
	} {
		if got := search(t, paths); got != want {
			t.Errorf("%s: got %q, want %q", paths, got, want)
		}
	}
}

func TestEveryDefaultPatternIsSearchedFor(t *testing.T) {
	for _, pattern := range plan.Patterns() {
		file := strings.NewReplacer("**", "a", "*", "b").Replace(pattern)
		if got := search(t, file); !slices.Contains(strings.Fields(got), pattern) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}
