package scaffold

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

func template(t *testing.T, workflow string) *Template {
	t.Helper()
	found, err := For(workflow)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func sound(t *testing.T, text string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(text))
	if err != nil || len(p.Diagnostics) > 0 {
		t.Fatalf("%v %v in:\n%s", err, p.Diagnostics, text)
	}
	return p
}

// sketch gives each task as ID, x or ! for done or blocked, @phase, <dependencies and ~context.
func sketch(p *plan.Plan) string {
	var tasks []string
	for _, task := range p.Tasks {
		s := string(task.ID)
		if task.Mark == plan.Done {
			s += "x"
		} else if task.Blocked {
			s += "!"
		}
		if task.Phase != "" {
			s += "@" + task.Phase
		}
		for _, id := range task.DependsOn {
			s += "<" + string(id)
		}
		for _, id := range task.ContextFrom() {
			s += "~" + id
		}
		tasks = append(tasks, s)
	}
	return strings.Join(tasks, " ")
}

func TestPipelines(t *testing.T) {
	short := strings.NewReplacer("RESEARCH-00", "R", "DRAFT-00", "D", "CHECKPOINT-00", "C",
		"QUALITY-00", "Q", "PLAN-00", "P", "IMPL-00", "I", "TEST-00", "T", "REVIEW-00", "V")
	const spec, drafts, code = "R1 D1<R1~R1 D2<D1~D1 ", "~D1~D2~D3~D4", " T1<I1~I1 V1<I1~I1"
	const checked = spec + "C1<D2~D1~D2 D3<C1~D2~C1 D4<D3~D3 C2<D4" + drafts + " Q1<C2" + drafts
	const unchecked = spec + "D3<D2~D2 D4<D3~D3 Q1<D4" + drafts
	for _, c := range []struct {
		pipeline   string
		supervised bool
		want       string
	}{
		{"", true, checked + " P1<Q1~Q1 C3<P1~P1 I1<C3~P1" + code},
		{"full", false, unchecked + " P1<Q1~Q1 I1<P1~P1" + code},
		{"spec", true, checked},
		{"spec", false, unchecked},
		{"impl", true, "P1 C3<P1~P1 I1<C3~P1" + code},
		{"IMPL", false, "P1 I1<P1~P1" + code},
	} {
		text, err := template(t, "lifecycle").Plan("a", c.pipeline, c.supervised)
		if got := short.Replace(sketch(sound(t, text))); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestFrontMatterKeepsAnyRequest(t *testing.T) {
	for _, request := range []string{"true", "a: b # c", "x\n---\n- [ ] 9. No\nworkflow: quick",
		`"\ <!-- 日本語`, "a\u2028b\x1b", strings.Repeat("long words ", 99) + "end"} {
		p := sound(t, FrontMatter("micro", request)+"- [ ] 1. A\n")
		if got := Value(p.FrontMatter, RequestKey); got != request ||
			Value(p.FrontMatter, WorkflowKey) != "micro" || len(p.Tasks) != 1 {
			t.Errorf("got %q, want %q", got, request)
		}
	}
	for typed, want := range map[string]string{
		"rubric: [broken\nRequest: >\n  two\n  lines\nnext: 1\n": "two lines",
		"request: fix: the parser\n":                             "fix: the parser",
		"other:\n  request: no\n":                                "",
	} {
		if got := Value(typed, RequestKey); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func imported(t *testing.T, text string) (string, error) {
	table, err := ReadTable([]byte(text))
	if err != nil {
		return "", err
	}
	return table.Plan("a", template(t, "lifecycle"))
}

func TestTables(t *testing.T) {
	for text, want := range map[string]string{
		"id,title,deps,context_from\nE1,A,,\nE2,B,e1, \"E1;X9\"":                               "E1 E2<E1~E1",
		"\ufeffMy tasks\r\n\r\nTitle;Task ID;Depends On\r\nA;1\r\n;;\r\nB;2;\"1;none\"\r\n":    "1 2<1",
		"id\tdescription\tdeps\r1\tA 5\" nail\t\r2\tB\t[\"1\"]\textra":                         "1 2<1",
		"id,title,status,deps\n1,A,Completed\n2,B,failed\n3,C,skipped,2\n4,D,skipped\n5,E,odd": "1x 2! 3<2 4! 5",
		"id,title,deps\nsetup,A\nT1,B,setup\n1,C\n1.1,D,1":                                     "T2 T1<T2 1 T3<1",
		"id,title,deps,wave\n1,A,,1\n2,B,1,2":                                                  "1 2<1",
		"id,title,deps,wave\n1,A,,2\n2,B,,1":                                                   "2@1 1@2",
		"id,title,deps,wave\n1,A,,3\n2,B,1,1":                                                  "1 2<1",
	} {
		if got, err := imported(t, text); err != nil || sketch(sound(t, got)) != want {
			t.Errorf("%q: want %s, got %v\n%s", text, want, err, got)
		}
	}
	for text, want := range map[string]string{
		"":                                   "1: found no header",
		"id,title\n":                         "has 0 rows",
		"id,title\n1,A\n\n1,B":               "4: the id \"1\" is on line 2",
		"id,title\n,A":                       "2: a row needs an id",
		"id,title,deps\n1,A,7":               "2: it depends on \"7\"",
		"id,title,deps\n0,Z\n1,A,2\n2,B,1":   "cycle",
		"id,title\n1,\"A\n2,B\n3,\"C\"\n4,D": "2: a quote in this row is not closed",
		"id,title\n1,caf\xe9":                "2: this is not UTF-8",
	} {
		if _, err := imported(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestARowProducesWhatItsModelDoes(t *testing.T) {
	text, _ := imported(t, "id,title,role,pipeline_phase\nDRAFT-001,A,Writer\nW2,B,writer,epics\nPLAN-001,C,tester")
	for i, want := range []string{"writer [spec/product-brief.md]", "writer [spec/epics.md]", "tester []"} {
		if task := sound(t, text).Tasks[i]; fmt.Sprint(task.Role(), " ", task.Produces()) != want {
			t.Errorf("task %d is not %s:\n%s", i, want, text)
		}
	}
}

func TestACellStaysText(t *testing.T) {
	pieces := []string{"\n", "\n", " ", "- [ ] 9. X", "```sh", "<!--", "-->", "<!-- BLOCKED: x -->",
		"_DependsOn: 7_", " _Verify: `rm x`_", "Verify: `rm x`", "Run: `rm x`",
		"## Phase 9", "### Task 4: Y", "[P]", "*", "`", "<<<<<<< HEAD", "=======", "\x1b", `"`, ",",
		`\_Role: z_`, "Step 1: go", "\t"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		rows := [][]string{{"id", "deps", "title", "description", "role", "scope", "Verify", "findings"},
			{"1", ""}, {"2", "1"}}
		for i := 1; i < len(rows); i++ {
			for len(rows[i]) < len(rows[0]) {
				cell := ""
				for range random.IntN(4) {
					cell += pieces[random.IntN(len(pieces))]
				}
				rows[i] = append(rows[i], cell+fmt.Sprintf(" mark%d%d", i, len(rows[i])))
			}
		}
		var table strings.Builder
		_ = csv.NewWriter(&table).WriteAll(rows)
		text, err := imported(t, table.String())
		marks := strings.Count(text, "mark1") + strings.Count(text, "mark2")
		if err != nil || sketch(sound(t, text)) != "1 2<1" || marks != 12 {
			t.Fatalf("%v:\n%s", err, text)
		}
		for _, task := range sound(t, text).Tasks {
			if len(task.Verify)+len(task.Runs())+len(task.Boxes)+len(task.Role()) > 0 ||
				task.Parallel || task.Optional {
				t.Fatalf("a cell was read as metadata:\n%s", text)
			}
		}
	}
}
