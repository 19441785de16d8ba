package deliverable

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"
)

// A verdict is the same for a file from Windows; and nothing in a comment or a fence counts as a heading.
func FuzzMarkdown(f *testing.F) {
	f.Add("---\na: b\n---\n# 1. Vision\nEpic 1\n===\n**Stories**\n| a |\n|---|\n| b |\n```\n# x\n```\n<!--\n-->")
	f.Add("## Epic\n### Story 1\n- a")
	spec := Spec{Headings: []string{"Vision"}, Section: &Section{Heading: "Epic", List: "Stories", Item: "Story"}}
	judge := func(text string) Verdict { return Check(fstest.MapFS{"a.md": {Data: []byte(text)}}, "a.md", spec) }
	f.Fuzz(func(t *testing.T, text string) {
		verdict := judge(text)
		if verdict.Fatal || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		if saved := judge("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(saved, verdict) {
			t.Fatalf("it gives %q, and from Windows %q", verdict.Problems, saved.Problems)
		}
		fence := strings.Repeat("`", len(text)+3)
		for _, hidden := range []string{fence + "\n" + text + "\n" + fence,
			"<!--\n" + strings.ReplaceAll(text, ">", "") + "\n-->"} {
			if got := judge(hidden); len(got.Problems) != 2 {
				t.Fatalf("%q gives only %q", hidden, got.Problems)
			}
		}
	})
}

// The steps that are read have safe IDs of their own, each after all that it depends on,
// and the check agrees on which lists can be read.
func FuzzSteps(f *testing.F) {
	f.Add(`{"tasks": [{"id": "B", "deps": ["a"], "convergence": {"criteria": ["x"]}}, "A", {"task_id": `+
		`3, "depends_on": {"id": "B"}}]}`, `{"title": "t", "files": [{"path": "a"}]}`)
	f.Add(`{"task_ids": ["A", {"id": "B", "deps": "A"}]}`, `{"deps": "B"}`)
	f.Fuzz(func(t *testing.T, list, own string) {
		folder := fstest.MapFS{"plan.json": {Data: []byte(list)}, ".task/A.json": {Data: []byte(own)}}
		steps, err := Steps(folder, "plan.json")
		verdict := Check(folder, "plan.json", Spec{Steps: &StepRules{}})
		if (err == nil) != (len(verdict.Problems) == 0) || len(verdict.Problems) > maxProblems+1 ||
			err == nil && len(steps) == 0 {
			t.Fatalf("%d steps and %v, but %q", len(steps), err, verdict.Problems)
		}
		placed := map[string]bool{}
		for _, step := range steps {
			for _, id := range step.DependsOn {
				if !placed[strings.ToLower(id)] {
					t.Fatalf("%s comes before %s", step.ID, id)
				}
			}
			if placed[strings.ToLower(step.ID)] || strings.ContainsAny(step.ID, "/\\ \n'\"") ||
				strings.IndexAny(step.ID, "-.") == 0 {
				t.Fatalf("%q is an ID", step.ID)
			}
			placed[strings.ToLower(step.ID)] = true
		}
	})
}
