package plan_test

import (
	"fmt"
	"github.com/notch/notch/state/internal/plan"
	"testing"
	"testing/fstest"
	"time"
)

func TestLocate(t *testing.T) {
	day := time.Date(2030, 2, 3, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct{ file, name, state, archived string }{
		{".spec-workflow/specs/a/tasks.md", "a", ".spec-workflow/specs/a", ".spec-workflow/archive/specs/a/tasks.md"},
		{"web/.kiro/specs/a/tasks.md", "a", "web/.kiro/specs/a", "web/.kiro/archive/specs/a/tasks.md"},
		{"openspec/changes/a/tasks.md", "a", "openspec/changes/a", "openspec/changes/archive/2030-02-03-a/tasks.md"},
		{"specs/a/tasks.md", "a", "specs/a", "specs/archive/a/tasks.md"},
		{".shinchan-docs/a/PROGRESS.md", "a", ".shinchan-docs/a", ".shinchan-docs/archive/a/PROGRESS.md"},
		{"docs/plans/v1.2.md", "v1.2", "docs/plans/v1.2", "docs/plans/archive/v1.2.md"},
		{"./tasks.md", "tasks", ".", "archive/tasks/tasks.md"},
	} {
		t.Run(c.file, func(t *testing.T) {
			l := plan.Locate(c.file)
			equal(t, l.Name, c.name)
			equal(t, l.StateDir, c.state)
			equal(t, l.Archived(day), plan.Locate(c.archived))
			equal(t, len(plan.PossibleOwners(c.archived, plan.Patterns())), 0)
			for _, path := range []string{l.File, l.Journal("1.2"), l.PlanJournal(), l.Discoveries(),
				l.LogDir() + "/x", l.ReviewDir() + "/x/y"} {
				equal(t, l.Owns(path), true)
				equal(t, fmt.Sprint(plan.PossibleOwners(path, []string{l.File})) == fmt.Sprint([]plan.Location{l}), true)
			}
			for _, path := range []string{l.StateDir + "/design.md", l.JournalDir(),
				l.StateDir + "x/journal/1.ndjson"} {
				equal(t, l.Owns(path), false)
			}
		})
	}
}

func TestDiscover(t *testing.T) {
	root := fstest.MapFS{}
	for _, file := range []string{
		"specs/b/tasks.md", "specs/b/plan.md", "specs/c/tasks.md/inside", "docs/x/plans/a.md",
		"docs/x/plans/a/reviews/r.md", "openspec/changes/archive/old/tasks.md",
	} {
		root[file] = &fstest.MapFile{}
	}
	found, err := plan.Discover(root, append(plan.Patterns(), "./docs/**/*.md"))
	equal(t, err, nil)
	equal(t, fmt.Sprint(found), "[{docs/x/plans/a.md a docs/x/plans/a} {specs/b/tasks.md b specs/b}]")
	if _, err := plan.Discover(root, []string{"specs/["}); err == nil {
		t.Error("a malformed pattern is accepted")
	}
}
