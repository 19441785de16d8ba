package plan_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/notch/notch/state/internal/plan"
)

func TestPlansOfOtherTools(t *testing.T) {
	const log = "\n## Progress log\n"
	for _, c := range []struct{ name, text, tasks, faults string }{
		{"bare headings", "### T001 - A\n- [x] a\n### T002: B\n- [ ] b\n## 🔧 T003 C", "T001[x] T002 T003", ""},
		{"bare headings alone", "## Phase 1\n### T1 - A\n### T2 - B", "T1 T2", ""},
		{"steps that count again", "### T1 - A\n- [ ] 1. a\n### T2 - B\n- [ ] 1. b", "T1 T2", ""},
		{"IDs that were written in stay", "### T001 - A\n- [x] 1. a\n### T002 - B\n- [ ] 2. b", "1[x] 2", ""},
		{"bare headings under named ones", "## Task 1: A\n### T001 - a\n- [ ] b", "1", ""},
		{"bare headings over subtasks", "### T1 - A\n- [ ] T1.1 a\n  - [ ] T1.1.1 b", "T1.1 T1.1.1<T1.1", ""},
		{"requirements are no tasks", "### FR-001 - A\n- [ ] a\n- [ ] b", "1 2", "2:no_ids"},

		{"a log", "- [x] Task 1: A\n- [ ] Task 2: B" + log + "- [x] Task 1 — merged", "1[x] 2", ""},
		{"a log by days", "- [x] 1. A" + log + "### Monday\n- [x] 1. begun\n### Friday\n- [x] 1. ended", "1[x]", ""},
		{"a log on top", log + "- [x] Task 1 — merged\n## Work\n- [ ] Task 1: A", "1", ""},
		{"a log of the progress", "## Progress\n- [x] T1 A\n- [ ] T2 B\n## Notes\n- [x] T1 merged", "T1[x] T2", ""},
		{"a log of headings", "### Task 1: A\n### Task 2: B" + log + "- [x] Task 1 — merged", "1 2", ""},
		{"a log of bare headings", "### T1 - A\n### T2 - B" + log + "- [x] T1 — merged", "T1 T2", ""},
		{"a list beside bare headings", "### T1 - A\n### T2 - B" + log + "- [x] T1 A\n- [ ] T2 B", "T1[x] T2", ""},
		{"a list beside headings", "### Task 1: A\n### Task 2: B" + log + "- [x] Task 1: A\n- [x] Task 2: B",
			"1[x] 2[x]", ""},
		{"a new ID in a log", "- [x] 1. A" + log + "- [x] 2. B", "1[x] 2[x]", ""},
		{"a phase is no log", "- [x] 1. A\n## Phase 2: Audit log\n- [x] 1. B", "1[x] 1[x]", "3:duplicate_id"},
		{"a title is no log", "# Log viewer\n- [x] 1. A\n- [x] 1. B", "1[x] 1[x]", "3:duplicate_id"},

		{"a story's criteria", "## Criteria\n- [x] a\n## Tasks / Subtasks\n- [ ] A\n  - [ ] b\n## QA\n- [x] c",
			"1", "4:no_ids"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := parse(t, c.text)
			equal(t, sketch(p), c.tasks)
			equal(t, faults(p), c.faults)
		})
	}
}

func TestToolTags(t *testing.T) {
	for written, want := range map[string]string{
		"(P) Bake":            "Bake true",
		"**(P)** Bake":        "Bake true",
		"(P) **Bake**":        "Bake true",
		"Bake (P)":            "Bake true",
		"Task: Bake":          "Bake false",
		"**Task:** Bake":      "Bake false",
		"Bake (P) and f(P)":   "Bake (P) and f(P) false",
		"(P)ause the oven":    "(P)ause the oven false",
		"Tasks: bake and fry": "Tasks: bake and fry false",
	} {
		task := parse(t, "- [ ] 1. "+written).Tasks[0]
		equal(t, fmt.Sprint(task.Title, " ", task.Parallel), want)
		// An older journal holds the title with its tag.
		equal(t, plan.BareTitle(written), plan.BareTitle(task.Title))
	}
}

func TestConductorLeavesVerificationToAPerson(t *testing.T) {
	p := parse(t, "- [ ] Task: Bake\n- [ ] Task: Conductor - User Manual Verification (Phase 1)")
	equal(t, fmt.Sprint(p.Tasks[0].Manual(), p.Tasks[1].Manual()), "false true")
}

func TestDialects(t *testing.T) {
	const text = "- [~] 1. A\n- [ ] 2. B\n## Nice to Have\n### Later\n- [ ] 3. C\n## Low\n- [ ] 4. D\n"
	for _, c := range []struct{ file, tasks, started string }{
		{"docs/plan.md", "1[~] 2 3 4", "[-] 2."},
		{"app/conductor/tracks/a/plan.md", "1[-] 2 3 4", "[~] 2."},
		{".ralph/@fix_plan.md", "1[~] 2 3* 4", "[-] 2."},
	} {
		p, err := plan.Locate(c.file).Dialect().Parse([]byte(text))
		equal(t, err, nil)
		equal(t, sketch(p), c.tasks)
		equal(t, string(p.SetMark("2", plan.InProgress)[13:19]), c.started)
	}
}

func TestPlacesOfOtherTools(t *testing.T) {
	day := time.Date(2030, 2, 3, 0, 0, 0, 0, time.UTC)
	for file, want := range map[string]string{
		"conductor/tracks/a/plan.md": "a plan conductor/tracks/a/plan conductor/tracks/a conductor/archive/a/plan.md",
		"specs/a/plan.md":            "plan plan specs/a/plan  specs/a/archive/plan.md",
		"openspec/changes/2029-01-01-a/tasks.md": "2029-01-01-a 2029-01-01-a openspec/changes/2029-01-01-a " +
			"openspec/changes/2029-01-01-a openspec/changes/archive/2029-01-01-a/tasks.md",
		"openspec/changes/g/a/tasks.md": "a a openspec/changes/g/a openspec/changes/g/a " +
			"openspec/changes/g/archive/2030-02-03-a/tasks.md",
	} {
		l := plan.Locate(file)
		equal(t, fmt.Sprintf("%s %s %s %s %s", l.Name, l.StoredName(), l.StateDir, l.Folder(), l.Archived(day).File), want)
	}
}
