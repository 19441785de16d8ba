package plan_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

// tasks expands a compact plan. Entries are separated by ";". Each is a phase
// ("#1"), a raw line ("=text"), or a task: an optional mark, an ID, then any of
// "[P]", "<dependencies", "@file", "review" and "blocked".
func tasks(compact string) string {
	var text strings.Builder
	for entry := range strings.SplitSeq(compact, ";") {
		entry = strings.TrimSpace(entry)
		switch entry[0] {
		case '#':
			fmt.Fprintf(&text, "## Phase %s\n", entry[1:])
		case '=':
			fmt.Fprintln(&text, entry[1:])
		default:
			text.WriteString(taskLines(strings.Fields(entry)))
		}
	}
	return text.String()
}

func taskLines(words []string) string {
	box, id, title, fields := "[ ]", words[0], "Work", ""
	switch id[0] {
	case 'x', '-', '~':
		box, id = "["+id[:1]+"]", id[1:]
	case '*':
		box, id = "[ ]*", id[1:]
	}
	for _, word := range words[1:] {
		switch word[0] {
		case '[':
			title = word + " " + title
		case '<':
			fields += "  - DependsOn: " + word[1:] + "\n"
		case '@':
			fields += "  - File: " + word[1:] + "\n"
		case 'r':
			fields += "  - PhaseReview: true\n"
		case 'b':
			title += " <!-- BLOCKED: later -->"
		}
	}
	return fmt.Sprintf("- %s %s. %s\n%s", box, id, title, fields)
}

func graph(waves string) string { return "; =## Graph; ='''json; ={\"waves\": " + waves + "}; ='''" }

func layers(s *schedule.Schedule) string {
	var waves []string
	for _, wave := range s.Waves() {
		waves = append(waves, ids(wave))
	}
	return strings.Join(waves, " | ")
}

func TestOrder(t *testing.T) {
	for _, c := range []struct{ name, plan, ready, waves, faults string }{
		{"document order", "x1; -2; 3", "2", "2 | 3", ""},
		{"parents never start", "1; 1.1; 1.2; 2", "1.1", "1.1 | 1.2 | 2", ""},
		{"an unticked parent holds nothing", "1; x1.1; 2 <1", "2", "2", ""},
		{"optional holds nothing", "*1; 2 <1", "2", "2", ""},
		{"only optional children", "1; *1.1; 2", "1", "1 | 2", ""},
		{"declared", "1; 2 <1; 3; 4 <2,3", "1 3", "1 3 | 2 | 4", ""},
		{"none is a declaration", "1; 2 <None; 3", "1 2 3", "1 2 3", ""},
		{"forward", "1 <2; 2", "2", "2 | 1", ""},
		{"on a parent", "1; x1.1; 1.2; 2 <1", "1.2", "1.2 | 2", ""},
		{"of a parent", "1; 2 <1; 2.1; 2.2", "1", "1 | 2.1 2.2", ""},
		{"a parent on its child", "1 <1.1; 1.1", "1.1", "1.1", ""},
		{"Depends only adds", "1; 2; 3; =  - _Depends: 1_", "1", "1 | 2 | 3", ""},
		{"phases", "#1; 1 <None; 2; #2; 3", "1 2", "1 2 | 3", ""},
		{"unreadable", "1; 2; 3 <soon; 4 <None", "1 2 4", "1 2 4 | 3", "4:unreadable_dependency"},
		{"unreadable declares nothing", "1; 2 <soon; 3", "1", "1 | 2 | 3", "3:unreadable_dependency"},
		{"runs of [P]", "1 [P]; 2 [P]; 3; 4 [P]; 5 [P]", "1 2", "1 2 | 3 | 4 5", ""},
		{"[P] and declared", "1 [P]; 2; 3 <None; 4", "1 3", "1 3 | 2 | 4", ""},
		{"implied order yields", "1 <3; 2 [P]; 3", "3", "3 | 1 | 2", ""},
		{"review last", "#1; 1 review; 2 <None; 3; #2; 4", "2 3", "2 3 | 1 | 4", ""},
		{"shared file", "1 @a.go <None; 2 @a.go; 3 @b.go", "1 2 3", "1 3 | 2", ""},
		{"shared folder", "1 @a/ <None; 2 @a/b.go; 3 @a/c.go", "1 2 3", "1 | 2 3", ""},

		{"blocked is skipped", "1 blocked; ~2; 3", "3", "1 | 2 | 3", ""},
		{"blocked holds dependants", "1 blocked; 2 <1", "", "1 | 2", ""},
		{"blocked holds the unreadable", "1 blocked; 2 <soon", "", "1 | 2", "3:unreadable_dependency"},
		{"blocked holds the review", "#1; 1 blocked; 2 review; #2; 3", "", "1 | 2 | 3", ""},
		{"blocked in an earlier phase", "#1; 1 blocked; #2; 2", "2", "1 | 2", ""},
		{"blocked in a named phase", "#1; 1 blocked; #2; 2; =  - DependsOn: Phase 1", "", "1 | 2", ""},
		{"blocked parent", "1 blocked; 1.1; 2", "2", "1.1 | 2", ""},

		{"graph", "1; 2; 3" + graph(`[{"id": 0, "tasks": ["1", "3"]}, {"tasks": [2]}]`), "1 3", "1 3 | 2", ""},
		{"graph leaves out", "1; 2; 3; 4" + graph(`[["1", "2"], ["4"]]`), "1 2", "1 2 | 3 | 4", ""},
		{"graph leaves out mid-wave", "x1; 2; 3" + graph(`[["1", "3"]]`), "2 3", "2 3", ""},
		{"graph names a parent", "1; 1.1; 1.2; 2" + graph(`[["1", "2"]]`), "1.1 2", "1.1 2 | 1.2", ""},
		{"graph waits for blocked", "1 blocked; 2" + graph(`[["1"], ["2"]]`), "", "1 | 2", ""},
		{"graph with a stranger", "1; 2" + graph(`[["1", "2", "7"]]`), "1 2", "1 2", "4:unreadable_graph"},
		{"broken graph", "1; 2" + graph(`[["1", "2"]`), "1", "1 | 2", "4:unreadable_graph"},

		{"cycle", "1 <3; 2 <1; 3 <2; 4", "4", "2 4 | 3 | 1", "1:cycle"},
		{"on itself", "1 <1", "", "1", "1:cycle"},
		{"on its parent", "1; 1.1 <1", "", "1.1", "1:cycle"},
		{"unknown", "1; 2 <9", "1", "1 | 2", "3:unknown_dependency"},
		{"later phase", "#1; 1 <2; #2; 2", "", "1 | 2", "3:later_phase"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := parse(t, tasks(c.plan))
			s := schedule.New(p, schedule.InDocumentOrder, nil)
			equal(t, ids(s.Ready()), c.ready)
			equal(t, layers(s), c.waves)
			equal(t, faults(p), c.faults)
		})
	}
}

func TestWholePhase(t *testing.T) {
	equal(t, layers(schedule.New(parse(t, tasks("#1; 1; 2; 3 review; #2; 4; 5")), schedule.WholePhase, nil)),
		"1 2 | 3 | 4 5")
}

func TestCyclePath(t *testing.T) {
	d := parse(t, tasks("1; 2 <4; 3 <2; 4 <3")).Errors()[0]
	if !strings.Contains(d.Message, "2 -> 4 -> 3 -> 2") {
		t.Error(d.Message)
	}
}

func TestWait(t *testing.T) {
	for _, c := range []struct {
		plan         string
		flying, task plan.ID
		want         string
	}{
		{"1; 2; 3", "", "3", "order 2 1"},
		{"-1; 2", "1", "2", "order 1"},
		{"-1; 2", "1", "1", ""},
		{"#1; 1; #2; 2; 3", "", "3", "phase 1"},
		{"1; x1.1; 1.2; 2 <1", "", "2", "dependency 1.2"},
		{"1; *1.1", "", "1.1", "dependency 1"},
		{"x1; *1.1", "", "1.1", ""},
		{"1; 1.1", "", "1", "dependency 1.1"},
		{"1; *2; 3", "", "2", "order 1"},
		{"1; 2" + graph(`[["2"], ["1"]]`), "", "1", "dependency 2"},
		{"-1 @a.go <None; 2 @a.go", "1", "2", "file 1 a.go"},
		{"-1 @a.go <None; 2 @a.go", "1", "1", ""},
		{"1; 2; 3; 4; 5; 6; 7; 8; 9; 10; 11; 12", "", "12", "order 11 10 9 8 7 6 5 4 3 2"},
	} {
		t.Run(c.plan, func(t *testing.T) {
			p := parse(t, tasks(c.plan))
			w, waiting := schedule.New(p, schedule.InDocumentOrder, []plan.ID{c.flying}).Wait(p.Task(c.task))
			equal(t, strings.TrimSpace(string(w.Kind)+" "+ids(w.On)+" "+w.File), c.want)
			equal(t, waiting, c.want != "")
		})
	}
}

func TestInFlight(t *testing.T) {
	p := parse(t, tasks("-1 @a.go <None; 2 @a.go; 3 @b.go; -4"))
	equal(t, ids(schedule.New(p, schedule.InDocumentOrder, []plan.ID{"1"}).Ready()), "3 4")
}

func TestLongestChain(t *testing.T) {
	p, err := plan.Parse(generated(plan.MaxTasks, 1))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, len(schedule.New(p, schedule.InDocumentOrder, nil).Waves()), plan.MaxTasks*4/5)
}

// generated returns n tasks in waves of width. Each depends on two of the wave
// before, and the first fifth are done.
func generated(n, width int) []byte {
	text := bytes.NewBufferString("# Tasks\n\n")
	for i := range n {
		mark := ' '
		if i < n/5/width*width {
			mark = 'x'
		}
		fmt.Fprintf(text, "- [%c] %d. Implement component %[2]d\n  - Build and test component %[2]d.\n", mark, i+1)
		if before := i - i%width - width + 1; before > 0 {
			fmt.Fprintf(text, "  - _DependsOn: %d, %d_\n", before+i%width, before+(i+1)%width)
		}
	}
	return text.Bytes()
}

func benchmark(b *testing.B, run func(src []byte, p *plan.Plan)) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			src := generated(n, 20)
			p := parse(b, string(src))
			b.ReportAllocs()
			for b.Loop() {
				run(src, p)
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	benchmark(b, func(src []byte, _ *plan.Plan) { _, _ = plan.Parse(src) })
}

func BenchmarkReady(b *testing.B) {
	benchmark(b, func(_ []byte, p *plan.Plan) { schedule.New(p, schedule.InDocumentOrder, nil).Ready() })
}

func BenchmarkWaves(b *testing.B) {
	benchmark(b, func(_ []byte, p *plan.Plan) { schedule.New(p, schedule.InDocumentOrder, nil).Waves() })
}
