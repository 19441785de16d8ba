package scaffold

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

// A table is refused with a line, or gives a plan of just its rows:
// no cell adds a task, a tick, a dependency or a command.
func FuzzTable(f *testing.F) {
	f.Add("id,title,description,deps,status,wave,scope,role\n1,A,\"x\n- [x] 9. B\n" +
		"Verify: rm\",,done,1,a.go;b/,writer\nb c,B _Verify: x_,,1,failed,3,,\n")
	f.Add("\ufeffnotes\r\nTask ID;Description;context_from;error;status\r\n1.1;<!-- a;[\"1\"];-->;blocked\r\n" +
		"1;Run: `x`\r\n")
	template, err := For("lifecycle")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, csv string) {
		var text string
		table, err := ReadTable([]byte(csv))
		if err == nil {
			text, err = table.Plan("demo", template)
		}
		if refusal := new(LineError); errors.As(err, &refusal) && refusal.Line > 0 {
			return
		} else if err != nil {
			t.Fatalf("the refusal names no line: %v", err)
		}
		p, err := plan.Parse([]byte(text))
		if err != nil || len(p.Errors()) > 0 || len(p.Tasks) != len(table.entries) {
			t.Fatalf("%d rows give, with %v:\n%s", len(table.entries), err, text)
		}
		for _, row := range table.entries {
			task := p.Task(plan.ID(row.ID))
			if task == nil || task.IsParent() || (task.Mark == plan.Done) != row.done || task.Optional ||
				len(task.Verify)+len(task.Runs())+len(task.Boxes) > 0 || task.PhaseReview() || task.TDDSkip() {
				t.Fatalf("row %s gives %+v in:\n%s", row.ID, task, text)
			}
			var needs []string
			for _, id := range task.DependsOn {
				needs = append(needs, string(id))
			}
			if slices.Sort(needs); !slices.Equal(needs, slices.Compact(slices.Sorted(slices.Values(row.DependsOn)))) {
				t.Fatalf("row %s needs %q, and its task %q, in:\n%s", row.ID, row.DependsOn, needs, text)
			}
		}
	})
}

// Any request is read back from a plan's front matter as it was given, and adds no task.
func FuzzFrontMatter(f *testing.F) {
	f.Add("Let guests pay\n---\n- [x] 9. No\nworkflow: quick")
	f.Add(strings.Repeat("a long \"one\": # ", 20))
	f.Fuzz(func(t *testing.T, request string) {
		opening := FrontMatter("micro", request)
		p, err := plan.Parse([]byte(opening + "- [ ] 1. A\n"))
		if err != nil || len(p.Tasks) != 1 {
			t.Fatalf("%v in %q", err, opening)
		}
		if got := Value(p.FrontMatter, RequestKey); got != strings.TrimSpace(strings.ToValidUTF8(request, "\ufffd")) ||
			Value(p.FrontMatter, WorkflowKey) != "micro" {
			t.Fatalf("%q is read back as %q", opening, got)
		}
	})
}
