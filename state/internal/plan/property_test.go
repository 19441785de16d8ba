package plan_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

// forAll checks a property on plans that are the same in every run.
func forAll(t *testing.T, property func(t *testing.T, text string)) {
	plans := rapid.Custom(drawPlan)
	for seed := range 200 {
		text := plans.Example(seed)
		if property(t, text); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, text)
		}
	}
}

func drawPlan(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "text") }
	var text strings.Builder
	heading, n := rapid.Bool().Draw(t, "heading"), rapid.IntRange(1, 8).Draw(t, "tasks")
	for i, top := 1, 1; i <= n; i++ {
		id := fmt.Sprintf("%d.%d", top, i)
		if i == 1 || rapid.Bool().Draw(t, "top") {
			id, top = fmt.Sprint(i), i
			text.WriteString(pick("", "", fmt.Sprintf("\n## Phase %d\n", i)))
		}
		title := pick("Mix", "[P] Tick [ ] or [x]", "焼く 'code'  ", "Wait <!-- BLOCKED: why -->")
		if heading {
			fmt.Fprintf(&text, "### Task %s: %s\n%s",
				id, title, pick("", "", "**Status:** done\n", "\n**Status**: [ ] Pending\n"))
		} else {
			fmt.Fprintf(&text, "- %s %s. %s\n",
				pick("[ ]", "[ ]", "[x]", "[X]", "[-]", "[~]", "[?]", "[ ]*"), id, title)
		}
		for range rapid.IntRange(0, 3).Draw(t, "lines") {
			text.WriteString(pick("\n", "  - [ ] step\n", "  - [x] step\n", "  - File: a.go\n",
				"  - _Prompt: mark [x]\n    now_\n",
				"  - Verify:\n  '''\n  - [ ] 99. no\n  '''\n", "  - DependsOn: soon\n", "  - PhaseReview: true\n",
				fmt.Sprintf("  - _DependsOn: %d_\n", rapid.IntRange(1, n).Draw(t, "on"))))
		}
	}
	return doc(strings.TrimSuffix(text.String(), pick("", "\n")))
}

// describe shows all that is read from a plan.
func describe(p *plan.Plan) string {
	var text strings.Builder
	for _, t := range p.Tasks {
		fmt.Fprintln(&text, t.Line, t.Title, t.Phase, t.BlockedReason, t.DependsOn, t.Files, t.Verify, t.Boxes,
			t.Prompt(), t.Runs(), t.Steps(), t.Leverage(), p.Text(t))
	}
	return fmt.Sprint(sketch(p), p.Diagnostics, layers(schedule.New(p, schedule.InDocumentOrder, nil)), text.String())
}

func TestLineEndsDoNotMatter(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		windows := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }
		p, other := parse(t, text), parse(t, windows(text))
		equal(t, describe(other), describe(p))
		equal(t, describe(parse(t, strings.ReplaceAll(text, "\n", "\r"))), describe(p))
		if strings.Contains(text, "\n") {
			id := p.Tasks[len(p.Tasks)-1].ID
			equal(t, string(other.Block(id, "x")), windows(string(p.Block(id, "x"))))
		}
	})
}

// unmarked returns the lines of a plan less all that an edit may change.
func unmarked(text string) []string {
	text = strings.ReplaceAll(text, "\n\n**Status", "\n**Status")
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(l string) bool {
		return strings.HasPrefix(l, "**Status")
	})
	for i, line := range lines {
		if at := strings.Index(line, "- ["); at >= 0 && !strings.Contains(line, "99.") {
			line = line[:at+3] + line[at+4:]
		}
		lines[i] = strings.Replace(line, " <!-- BLOCKED: why -->", "", 1)
	}
	return lines
}

func TestEditsChangeOnlyTheirOwnBytes(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		p := parse(t, text)
		for _, task := range p.Tasks {
			for _, m := range []plan.Mark{plan.Pending, plan.InProgress, plan.Done} {
				edited := string(p.SetMark(task.ID, m))
				equal(t, slices.Equal(unmarked(edited), unmarked(text)), true)
				after := parse(t, edited)
				equal(t, after.Task(task.ID).Mark, m)
				equal(t, string(after.SetMark(task.ID, m)), edited)
				for _, other := range p.Tasks {
					if other != task && !plan.IsUnder(task, other) {
						equal(t, after.Task(other.ID).Mark, other.Mark)
					}
				}
			}
			pending := string(p.SetMark(task.ID, plan.Pending))
			blocked := parse(t, string(parse(t, pending).Block(task.ID, "why")))
			equal(t, blocked.Task(task.ID).Blocked, true)
			equal(t, string(blocked.Unblock(task.ID)), pending)
		}
	})
}

func TestAPlanWithoutErrorsCanBeFinished(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		p := parse(t, text)
		for _, task := range p.Tasks {
			p = parse(t, string(p.Unblock(task.ID)))
		}
		for len(p.Errors()) == 0 {
			s := schedule.New(p, schedule.InDocumentOrder, nil)
			waves, ready := s.Waves(), s.Ready()
			if len(waves) == 0 {
				return
			}
			for _, task := range waves[0] {
				if _, waiting := s.Wait(task); waiting || !slices.Contains(ready, task) {
					t.Errorf("%s is in the first wave but not ready", task.ID)
					return
				}
			}
			p = parse(t, string(p.SetMark(ready[len(ready)-1].ID, plan.Done)))
		}
	})
}

func FuzzParse(f *testing.F) {
	for seed := range 8 {
		f.Add([]byte(rapid.Custom(drawPlan).Example(seed)))
	}
	f.Add([]byte("---\na: b\n---\n- [ ] A\n  - Files: `a/`, b.go (x)\n<!--\n- [ ] B\n~~~\n"))
	f.Add([]byte(doc(tasks("1 <2-3; 2; T3 [P]" + graph(`[{"tasks": ["1", {"id": 2}]}]`)))))
	f.Fuzz(func(t *testing.T, src []byte) {
		p, err := plan.Parse(src)
		if err != nil {
			return
		}
		describe(p)
		if !bytes.Equal(p.Unblock(""), src) {
			t.Fatal("an empty edit changes the file")
		}
		s := schedule.New(p, schedule.WholePhase, nil)
		for _, task := range p.Tasks[:min(len(p.Tasks), 8)] {
			s.Wait(task)
			equal(t, task.ID.Valid(), true)
			for _, edited := range [][]byte{p.SetMark(task.ID, plan.Done), p.Block(task.ID, "`*-->"), p.WriteIDs()} {
				after, err := plan.Parse(edited)
				if err != nil {
					t.Fatal(err)
				}
				if !bytes.Contains(src, []byte(markdown.CommentOpen)) { // a cleared comment may have hidden an ID
					equal(t, ids(after.Tasks), ids(p.Tasks))
				}
			}
		}
	})
}
