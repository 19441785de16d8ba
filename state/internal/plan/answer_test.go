package plan_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"

	"github.com/notch/notch/state/internal/plan"
)

// restrictions shows where an answer goes: between « and », with % for the tagged answer.
var restrictions = map[string]string{
	"in the middle":   "- [ ] 1. A\n  - _Prompt: Role: r | Task: t | Restrictions: x« %» | Success: s_\n",
	"at the end":      "- [ ] 1. A\r\n  - _Prompt: Restrictions: x« %»_\r\n  - _DependsOn: None_",
	"before a key":    "- [ ] 1. A\n  - _Prompt: Restrictions: x« %» | _Leverage: y_ | Success: s_\n",
	"before the role": "- [ ] 1. A\n  - **Prompt: Restrictions: x« %» | Role: r**\n",
	"an empty part":   "- [ ] 1. A\n  - Prompt: Task: t | Restrictions:« %» | Success: s\n",
	"no such part":    "- [ ] 1. A\n  - _Prompt: Task: t« | Restrictions: %» | Success: s_\n",
	"no parts":        "- [ ] 1. A\n  - _Prompt: do it« | Restrictions: %»_\n",
	"in the title":    "- [ ] 1. A _Prompt: Restrictions: x« %»_ <!-- BLOCKED: b -->\n",

	"a list": "- [ ] 1. A\n  - Prompt:\n    Task:\n    - x\n\n    Restrictions:\n    - x« %»\n    Success: s\n",
	"ending in code": "- [ ] 1. A\n  - Prompt: Restrictions: not\n    '''\n    x\n" +
		"    '''«\n  - _Prompt: Restrictions: %_»\n",
	"no prompt":   "- [ ] 1. A\r\n  - File: a.go«\r\n  - _Prompt: Restrictions: %_»\r\n\r\n  - [ ] 1.1 B\r\n",
	"a bare line": "\t- [ ] 1. A«\n\t  - _Prompt: Restrictions: %_»",
	"a heading":   "## Task 1: A\n**Status:** done\n\nText«\n- _Prompt: Restrictions: %_»\n\n---\n## Task 2: B\n",
}

func withoutAnswer(fixture string) string {
	before, rest, _ := strings.Cut(fixture, "«")
	_, after, _ := strings.Cut(rest, "»")
	return before + after
}

func TestRestrict(t *testing.T) {
	const answer = "Keep last_seen, use `Dto`."
	fill := strings.NewReplacer("«", "", "»", "", "%", field.AnswerTag+" "+answer)
	for name, fixture := range restrictions {
		t.Run(name, func(t *testing.T) {
			p, want := parse(t, withoutAnswer(fixture)), doc(fill.Replace(fixture))
			equal(t, string(p.AddAnswer("1", answer)), want)
			equal(t, string(parse(t, want).AddAnswer("1", answer)), want)
			equal(t, string(p.AddAnswer("9", answer)), doc(withoutAnswer(fixture)))
		})
	}
}

func onlyInserts(before, after string) bool {
	n := plan.SharedPrefix(before, after)
	return len(after) >= len(before) && strings.HasSuffix(after, before[n:])
}

func TestAnswersStayText(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"|", "_", "*", `\`, ".", "`", "```", " ", " ", "\n", "\r\n", "\x00", "<!--", "-->",
		"<!-- BLOCKED: x -->", "- [x] 2. B",
		"DependsOn: 9", "_DependsOn: 9_", "Role: r", "| Success: no", "&#124;", "&", "é", "x", "ops@example.com", "https://", "<T>",
	}))
	for name, fixture := range restrictions {
		t.Run(name, func(t *testing.T) {
			for seed := range 150 {
				text := doc(withoutAnswer(fixture))
				for round, end := range []string{"a", "b"} {
					answer := end + " " + strings.Join(pieces.Example(2*seed+round), "")
					p := parse(t, text)
					edited := string(p.AddAnswer("1", answer))
					after := parse(t, edited)
					got, want := after.Tasks[0].Prompt(), p.Tasks[0].Prompt()
					want.Text, want.Restrictions = got.Text,
						lex.TrimLeft(want.Restrictions+" "+field.AnswerTag+" "+lex.OneLine(answer))
					equal(t, got, want)
					equal(t, sketch(after)+faults(after), sketch(p)+faults(p))
					equal(t, onlyInserts(text, edited), true)
					equal(t, strings.Count(edited, markdown.CommentOpen), strings.Count(text, markdown.CommentOpen))
					text = edited
				}
			}
		})
	}
}
