package plan_test

import (
	"github.com/notch/notch/state/internal/plan"
	"strings"
	"testing"
)

func TestEdits(t *testing.T) {
	set := func(id plan.ID, m plan.Mark) func(*plan.Plan) []byte {
		return func(p *plan.Plan) []byte { return p.SetMark(id, m) }
	}
	block := func(p *plan.Plan) []byte { return p.Block("1", "no oven") }
	unblock := func(p *plan.Plan) []byte { return p.Unblock("1") }
	const comment = " <!-- BLOCKED: no oven -->"
	for _, c := range []struct {
		name          string
		edit          func(*plan.Plan) []byte
		before, after string
	}{
		{"only the mark", set("1", plan.Done), "\uFEFF- [ ] 1. Write [ ] \xff\r\n  - [ ] x",
			"\uFEFF- [x] 1. Write [ ] \xff\r\n  - [ ] x"},
		{"capital stays", set("1", plan.Done), "- [X] 1. A", "- [X] 1. A"},
		{"unknown ID", set("9", plan.Done), "- [ ] 1. A", "- [ ] 1. A"},
		{"long mark", set("1", plan.InProgress), "- [N/A] 1. A" + comment + "\n", "- [-] 1. A\n"},
		{"UTF-16", set("1", plan.Done), utf16LE("\uFEFF- [ ] 1. A"), utf16LE("\uFEFF- [x] 1. A")},
		{"ticks ancestors", set("1.1.1", plan.Done), tasks("1; 1.1; 1.1.1; *1.2; 1.3; x1.3.1"),
			tasks("x1; x1.1; x1.1.1; *1.2; 1.3; x1.3.1")},
		{"a sibling is open", set("1.1", plan.Done), tasks("1; 1.1; 1.2"), tasks("1; x1.1; 1.2")},
		{"optional ticks nothing", set("1.1", plan.Done), "- [ ] 1. A\n- [ ]* 1.1 B", "- [ ] 1. A\n- [x]* 1.1 B"},
		{"unticks ancestors", set("1.1.1", plan.InProgress), tasks("x1; x1.1; x1.1.1"), tasks("1; 1.1; -1.1.1")},
		{"optional unticks nothing", set("1.1", plan.InProgress), "- [x] 1. A\n- [ ]* 1.1 B",
			"- [x] 1. A\n- [-]* 1.1 B"},
		{"a parent itself", set("1", plan.Done), tasks("1; x1.1"), tasks("x1; x1.1")},

		{"adds Status", set("1", plan.InProgress), "## Task 1: A\r\n\r\ntext",
			"## Task 1: A\r\n\r\n**Status:** in progress\r\n\r\ntext"},
		{"no final newline", set("1", plan.Done), "## Task 1: A", "## Task 1: A\n\n**Status:** done"},
		{"ticks steps", set("1", plan.Done), "## Task 1: A\n- [ ] x\n- [X] y\n\n**Status**: [ ] Pending  \n",
			"## Task 1: A\n- [x] x\n- [X] y\n\n**Status**: done  \n"},
		{"removes Status", set("1", plan.Pending), "## Task 1: A\n**Status:** in progress\ntext", "## Task 1: A\ntext"},
		{"removes its blank line", set("1", plan.Pending), "## Task 1: A\n\n**Status:** done\n\nb", "## Task 1: A\n\nb"},
		{"pending over ticked steps", set("1", plan.Pending), "## Task 1: A\n- [x] x",
			"## Task 1: A\n**Status:** pending\n- [x] x"},
		{"heading parent", set("1.1", plan.Done), "## Task 1: A\n## Task 1.1: B\n",
			"## Task 1: A\n**Status:** done\n## Task 1.1: B\n\n**Status:** done\n"},

		{"block", block, "- [-] 1. A  \r\n", "- [ ] 1. A" + comment + "  \r\n"},
		{"block again", block, "- [~] 1. A <!-- BLOCKED: old --> <!-- keep -->", "- [ ] 1. A <!-- keep -->" + comment},
		{"block a heading", block, "## Task 1: A\n", "## Task 1: A" + comment + "\n\n**Status:** blocked\n"},
		{"unblock a tilde", unblock, "- [~] 1. A", "- [ ] 1. A"},
		{"unblock in progress", unblock, "- [-] 1. A" + comment, "- [-] 1. A"},

		{"write IDs", (*plan.Plan).WriteIDs, "- [x] A\r\n  - [ ] note\r\n- [ ]* B\r\n- [ ]",
			"- [x] 1. A\r\n  - [ ] note\r\n- [ ]* 2. B\r\n- [ ] 3. "},
		{"IDs are there", (*plan.Plan).WriteIDs, "- [ ] 4. A\n- [ ] B", "- [ ] 4. A\n- [ ] B"},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, string(c.edit(parse(t, c.before))), c.after) })
	}
}

func utf16LE(text string) string {
	var encoded []byte
	for _, r := range text {
		encoded = append(encoded, byte(r), byte(r>>8))
	}
	return string(encoded)
}

func TestReasonsStayText(t *testing.T) {
	for reason, want := range map[string]string{
		"":                   "",
		"a --> b <!-- c":     "a --> b <!-- c",
		"<!-->":              "<!-->",
		"x\r\n- [x] 9. Fake": "x - [x] 9. Fake",
		"` * \x1b[2J --":     "` * [2J --",
		": _DependsOn: 7_":   ": _DependsOn: 7_",
	} {
		t.Run(reason, func(t *testing.T) {
			const text = "- [ ] 1. One ` tick\n- [ ] 2. B\n"
			blocked := string(parse(t, text).Block("1", reason))
			p := parse(t, blocked)
			equal(t, sketch(p)+faults(p), "1 2")
			equal(t, strings.Count(blocked, "-->"), 1)
			equal(t, p.Tasks[0].BlockedReason, want)
			equal(t, p.Tasks[0].Title, "One ` tick")
			equal(t, string(p.Unblock("1")), text)
		})
	}
}

func TestReblockIsEachEditInTurn(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		p := parse(t, text)
		for offset := range 3 {
			cleared, blocked, want := []plan.ID{"unknown"}, map[plan.ID]string{"unknown": ""}, text
			for i, task := range p.Tasks {
				if (i+offset)%3 > 0 {
					cleared, want = append(cleared, task.ID, task.ID), string(parse(t, want).Unblock(task.ID))
				}
			}
			for i, task := range p.Tasks {
				if (i+offset)%3 < 2 {
					blocked[task.ID], want = "new", string(parse(t, want).Block(task.ID, "new"))
				}
			}
			equal(t, string(p.SetBlocks(cleared, blocked)), want)
		}
	})
}
