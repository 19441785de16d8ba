package insert

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/plan"
)

type failer interface {
	Fatalf(format string, args ...any)
}

// add also requires that an approval can leave the task out again, and that the same request finds it.
func add(t failer, text string, task Task) *Result {
	before, err := plan.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v", err)
	}
	none := func(plan.ID) bool { return false }
	task.ID = FreeID(before, task, none)
	result, err := Into(before, task)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if got := result.Plan.WithoutProgress(task.ID); text != "" && string(got) != string(before.WithoutProgress()) {
		t.Fatalf("without the task, %q is %q", text, got)
	}
	again := task
	again.ID = FreeID(result.Plan, task, none)
	repeated, err := Into(result.Plan, again)
	if err != nil || repeated.Twin(again) != task.ID {
		t.Fatalf("%q does not have the task: %v", result.Text, err)
	}
	return result
}

func TestThePlansOwnStyle(t *testing.T) {
	one := []plan.ID{"1"}
	// What is added stands between the angle marks.
	for marked, task := range map[string]Task{
		"«- [ ] 1. New\n»":                                                   {},
		"# P\n«\n- [ ] 1. New\n»":                                            {},
		"\ufeff- [x] 1. A\r\n«- [ ] 3. New\r\n»- [ ] 2. B\r\n":               {After: "1"},
		"- [ ] 1. A«\n- [ ] 2. New»":                                         {},
		"- [ ] 1. A\n  b\n\n- [ ]* 2. B\n«\n- [ ] 3. New\n»\n## Notes\n":     {},
		"+ [x] **T009** [P] A\n«+ [ ] **T010** New\n»":                       {},
		"- [ ] **1.1 A**\n«- [ ] **1.2 New**\n»":                             {},
		"- [x] ~~P3.0 — A~~\n«- [ ] P3.1 — New\n»":                           {},
		"1. [ ] T1 A\n«2. [ ] T2 New\n»":                                     {},
		"- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 2. C\n«- [ ] 2.1 New\n»":             {Parent: "2"},
		"- [ ] 1. A\n\t- [ ] 1.1a B\n«\t- [ ] 1.2 New\n»":                    {Parent: "1"},
		"- [ ] 1. Task: A\n«- [ ] 3. Task: New\n»## Completed\n- [x] 2. B\n": {},
		"### T001 - A\n- [ ] b\n«\n### T002 - New\n»":                        {},
		"## Task A: B\n«\n## Task 1: New\n»":                                 {},
		"## Task 1: A\n«\n### Task 1.1: New\n»":                              {Parent: "1"},

		"### ✅ Task 1: A\n\n---\n\n### Task 2: B\n«\n---\n\n### Task 3: New\n\nWhy\n\n**Depends:** 1\n»\n---\n": {
			DependsOn: one, Body: "Why",
		},
		"- [ ] 1. A\n  - **File:** a.go\n  - Depends on: none\n" +
			"«- [ ] 2. New\n  - **File:** `b.go`\n  - Depends on: 1\n»": {
			DependsOn: one, Files: []string{"b.go"},
		},
		"- [ ] 1. A\n- [ ] 2. B\n«- [ ] 4. New\n»- [ ] 3. C\n  - _DependsOn: 1-2_\n":     {After: "1"},
		"- [ ] 1. A\n«- [ ] 2. New\n  - > ```text\n    > if a:\n    >   b\n    > ```\n»": {Body: "if a:\r\n  b\n"},
	} {
		before, rest, _ := strings.Cut(marked, "«")
		added, after, _ := strings.Cut(rest, "»")
		task.Title = "New"
		if got := string(add(t, before+after, task).Text); got != before+added+after {
			t.Errorf("got  %q\nwant %q", got, before+added+after)
		}
	}
}

func TestATaskIsNoExtraUnlessItFollowsOne(t *testing.T) {
	p, err := plan.Ralph.Parse([]byte("- [ ] 1. A\n## Nice to Have\n- [ ] 2. B\n"))
	if err != nil {
		t.Fatal(err)
	}
	for after, optional := range map[plan.ID]bool{"": false, "2": true} {
		result, err := Into(p, Task{ID: "3", Title: "New", After: after})
		if err != nil || result.Plan.Task("3").Optional != optional {
			t.Errorf("after %q: %v", after, err)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\r", " ", " ", "  ", "- [x] 9. Done", "### Task 8: B", "_DependsOn: 2_", "Verify: `rm x`", "Run: `ls`",
		"**Status:** done", "<!--", "-->", "<!-- BLOCKED: x -->", "[P]",
		"(P)", "Task: ", "`[P]`", "`", "```", "*", "**", "_", "~~",
		"- ", ": ", "&#124;", "|", `\`, "Step 1", "解", "x", "\x00", "\xff", "https://example.com",
	}), 1, 8), func(parts []string) string { return strings.Join(parts, "") })
	plans := rapid.SampledFrom([]string{
		"- [ ] 1. A\n- [ ] 2. B <!-- c -->\n", "## Task 1: A\n\n## Task 2: B\n", "- [ ] **1.1 A**\n- [ ] **1. B**\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		task := Task{Title: typeset.OneLine(texts.Draw(t, "title")), Body: texts.Draw(t, "body"), After: "1"}
		if task.Title == "" {
			t.Skip()
		}
		p := add(t, plans.Draw(t, "plan"), task).Plan
		added := p.Tasks[p.Task("1").Index+1]
		if len(p.Tasks) != 3 || added.Title != task.Title || added.Mark != plan.Pending || added.Blocked ||
			len(added.DependsOn)+len(added.Verify)+len(added.Runs())+len(p.Diagnostics) > 0 {
			t.Fatalf("the plan is %q", p.Body())
		}
	})
}
