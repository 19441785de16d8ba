package plan_test

import (
	"github.com/notch/notch/state/internal/plan"
	"strings"
	"testing"
)

func essence(t *testing.T, text string) string { return string(parse(t, text).WithoutProgress()) }

func TestEssence(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"marks", "- [N/A] 1. A\n  - [X] b\n\nText\n\n- [x] loose\n",
			"- [] 1. A\n  - [ ] b\n\nText\n\n- [ ] loose\n", true},
		{"UTF-16", utf16LE("\uFEFF- [ ] 1. A\r\n"), "- [ ] 1. A\n", true},
		{"comments", "- [~] 1. A <!-- BLOCKED: a --> <!-- BLOCKED: b --> c", "- [ ] 1. A c", true},
		{"Status", "## Task 1: A\n**Status:** done", "## Task 1: A", true},
		{"an empty Status", "## Task 1: A\nStatus:\n", "## Task 1: A\nStatus: done\n", true},
		{"a box in a prompt", "- [ ] 1. A\n  - Prompt: tick [x]", "- [ ] 1. A\n  - Prompt: tick [ ]", false},
		{"a box in code", "- [ ] 1. A\n'''\n- [x] b\n'''", "- [ ] 1. A\n'''\n- [ ] b\n'''", false},
		{"optional", "- [ ]* 1. A", "- [ ] 1. A", false},
		{"another comment", "- [ ] 1. A <!-- a -->", "- [ ] 1. A", false},
		{"BLOCKED on no task", "- [ ] 1. A\n  b <!-- BLOCKED: a -->", "- [ ] 1. A\n  b", false},
		{"the document's Status", "**Status:** done\n## Task 1: A", "**Status:** pending\n## Task 1: A", false},
		{"a final newline", "- [ ] 1. A\n", "- [ ] 1. A", false},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, essence(t, c.a) == essence(t, c.b), c.same) })
	}
}

func TestEssenceIgnoresProgress(t *testing.T) {
	property := func(t *testing.T, text string) {
		want := essence(t, text)
		equal(t, essence(t, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")), want)
		equal(t, essence(t, strings.ReplaceAll(text, "[ ] step", "[x] step")), want)
		edits := []func(*plan.Plan, plan.ID) []byte{
			func(p *plan.Plan, id plan.ID) []byte { return p.SetMark(id, plan.Pending) },
			func(p *plan.Plan, id plan.ID) []byte { return p.Block(id, "a --> `b") },
			(*plan.Plan).Unblock,
			func(p *plan.Plan, id plan.ID) []byte { return p.SetMark(id, plan.Done) },
			func(p *plan.Plan, id plan.ID) []byte {
				return p.SetBlocks([]plan.ID{id, "1"}, map[plan.ID]string{id: "c", "2": ""})
			},
			func(p *plan.Plan, id plan.ID) []byte { return p.SetMark(id, plan.InProgress) },
		}
		first := parse(t, text)
		latest := first
		for _, task := range first.Tasks {
			for _, edit := range edits {
				equal(t, essence(t, string(edit(first, task.ID))), want)
				latest = parse(t, string(edit(latest, task.ID)))
				equal(t, string(latest.WithoutProgress()), want)
			}
		}
	}
	property(t, "## Task 1: A\n**Status:** in progress\n**Status:** odd\n")
	forAll(t, property)
}

func TestEssenceSeesEveryOtherEdit(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		want, lines := essence(t, text), strings.SplitAfter(text, "\n")
		for i, line := range lines {
			edits := []string{"new\n" + line, " " + line}
			if line != "" && !strings.HasPrefix(line, "**Status") {
				edits = append(edits, "", strings.TrimSuffix(line, "\n")+"!\n")
			}
			for _, edit := range edits {
				if essence(t, strings.Join(lines[:i], "")+edit+strings.Join(lines[i+1:], "")) == want {
					t.Errorf("line %d as %q goes unseen", i+1, edit)
				}
			}
		}
	})
}
