package plan_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"pgregory.net/rapid"
)

// meaning is what no change of progress may alter.
func meaning(p *plan.Plan) string {
	var text strings.Builder
	for _, t := range p.Tasks {
		fmt.Fprintf(&text, "%s %q %q %v %q %q %v\n", t.ID, t.Title, t.Phase, t.DependsOn, t.Files, t.Verify, t.Runs())
	}
	return text.String()
}

// An edit of a task's progress takes effect, and changes no other task and no byte that an approval hashes.
func FuzzEdits(f *testing.F) {
	for seed := range 12 {
		f.Add([]byte(rapid.Custom(drawPlan).Example(seed)), uint8(seed), "why --> not")
	}
	f.Fuzz(func(t *testing.T, src []byte, nth uint8, reason string) {
		p, err := plan.Parse(src)
		if err != nil || len(p.Tasks) == 0 || len(p.Errors()) > 0 || p.Positional { // no command edits such a plan
			return
		}
		task := p.Tasks[int(nth)%len(p.Tasks)]
		edit := func(name string, edited []byte, took func(*plan.Task) bool) {
			after, err := plan.Parse(edited)
			switch {
			case err != nil:
				t.Fatalf("%s: %v", name, err)
			case meaning(after) != meaning(p):
				t.Fatalf("%s turns %q into %q, which reads as\n%sand was\n%s",
					name, src, edited, meaning(after), meaning(p))
			case !bytes.Equal(after.WithoutProgress(), p.WithoutProgress()):
				t.Fatalf("%s turns %q into %q, whose essence is %q and was %q",
					name, src, edited, after.WithoutProgress(), p.WithoutProgress())
			case !took(after.Task(task.ID)):
				t.Fatalf("%s of %s turns %q into %q, to no effect", name, task.ID, src, edited)
			}
			for _, other := range p.Tasks {
				if now := after.Task(other.ID); other != task && !plan.IsUnder(task, other) &&
					(now.Mark != other.Mark || now.Blocked != other.Blocked) {
					t.Fatalf("%s of %s turns %q into %q, which moves %s", name, task.ID, src, edited, other.ID)
				}
			}
		}
		for _, m := range []plan.Mark{plan.Pending, plan.InProgress, plan.Done} {
			edit("marking "+m.String(), p.SetMark(task.ID, m), func(t *plan.Task) bool {
				return t.Mark == m && !t.Blocked
			})
		}
		edit("blocking", p.Block(task.ID, reason), func(t *plan.Task) bool { return t.Blocked })
		edit("unblocking", p.Unblock(task.ID), func(t *plan.Task) bool { return !t.Blocked })
	})
}

// A person's answer is only inserted, and brings no task, dependency or command with it.
func FuzzRestrict(f *testing.F) {
	for _, fixture := range restrictions {
		f.Add(doc(withoutAnswer(fixture)), "no | _DependsOn: 9_\n- [x] 2. B")
	}
	f.Fuzz(func(t *testing.T, text, answer string) {
		p, err := plan.Parse([]byte(text))
		if err != nil || len(p.Tasks) == 0 || len(p.Errors()) > 0 {
			return
		}
		edited := p.AddAnswer(p.Tasks[0].ID, answer)
		after, err := plan.Parse(edited)
		switch {
		case err != nil:
			t.Fatal(err)
		case !onlyInserts(plan.Source(p), plan.Source(after)):
			t.Fatalf("%q became %q", text, edited)
		case meaning(after)+sketch(after) != meaning(p)+sketch(p):
			t.Fatalf("%q became %q, which reads as\n%sand was\n%s", text, edited, meaning(after), meaning(p))
		}
	})
}
