package plan_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

func numbers(p *plan.Plan, u schedule.DefaultOrder) string {
	var shown []string
	layers := schedule.WaveNumbers(p, u)
	for _, t := range p.Tasks {
		if n, ok := layers[t.ID]; ok {
			shown = append(shown, fmt.Sprintf("%s:%d", t.ID, n))
		}
	}
	return strings.Join(shown, " ")
}

func TestLayers(t *testing.T) {
	for _, c := range []struct {
		name, plan string
		u          schedule.DefaultOrder
		want       string
	}{
		{"a phase together", "#1; x1; -2; #2; 3 blocked", schedule.WholePhase, "1:1 2:1 3:2"},
		{"one by one", "x1; 2; 3", schedule.InDocumentOrder, "1:1 2:2 3:3"},
		{"no parents or optional tasks", "1; x1.1; *1.2; 2 <1", schedule.WholePhase, "1.1:1 2:2"},
		{"a shared file", "x1 @a.go; 2 @a.go", schedule.WholePhase, "1:1 2:2"},
		{"reviews", "#1; 1 review; 2; 3 <2; #2; 4; 5 review", schedule.WholePhase, "1:3 2:1 3:2 4:4 5:5"},
		{"two reviews", "1; 2 review; 3 <1; 4 review", schedule.WholePhase, "1:1 2:3 3:2 4:4"},
		{"a review in a needed parent", "1; 1.1; 1.2 review; 2 <1; 3", schedule.WholePhase, "1.1:1 1.2:2 2:3 3:3"},
		{"a review in mid-phase", "1; 2 review; 3 <1; 4 review", schedule.InDocumentOrder, "1:1 2:3 3:2 4:4"},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, numbers(parse(t, tasks(c.plan)), c.u), c.want) })
	}
}

func TestLayersNeverChangeAndReviewsAreAlone(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		p := parse(t, text)
		for _, u := range []schedule.DefaultOrder{schedule.WholePhase, schedule.InDocumentOrder} {
			want := schedule.WaveNumbers(p, u)
			for _, task := range p.Tasks {
				equal(t, maps.Equal(schedule.WaveNumbers(parse(t, string(p.SetMark(task.ID, plan.Done))), u), want), true)
				equal(t, maps.Equal(schedule.WaveNumbers(parse(t, string(p.Block(task.ID, ""))), u), want), true)
				for id, n := range want {
					equal(t, task.PhaseReview() && id != task.ID && n == want[task.ID], false)
				}
			}
		}
	})
}

func TestAPhaseReviewClosesItsPhase(t *testing.T) {
	for plan, ready := range map[string]string{
		"#1; 1 review; 2; 3; #2; 4":             "2 3",
		"#1; x1; 2 review; 3; #2; 4":            "3",
		"#1; x1; 2 review <1; 3; #2; 4":         "3",
		"#1; 1 review; x2; 3 blocked; #2; 4":    "",
		"#1; ~1; x2; 3 review; #2; 4 <None":     "",
		"#1; 1 blocked; 1.1; 2 review; #2; 3":   "",
		"#1; x1; 2 review; 3 blocked; 4 review": "",
		"#1; 1 review; x2; *3; #2; 4 <2":        "1",
		"#1; x1; 2 review; x3; 4 review":        "2",
		"#1; x1 review; x2; #2; 3; 4":           "3 4",
	} {
		t.Run(plan, func(t *testing.T) {
			equal(t, ids(schedule.New(parse(t, tasks(plan)), schedule.WholePhase, nil).Ready()), ready)
		})
	}
}

func TestDependants(t *testing.T) {
	for _, c := range []struct {
		name, plan string
		of         plan.ID
		want       string
	}{
		{"implied order is not declared", "#1; 1; 2; 3 review; #2; 4", "1", ""},
		{"through others", "1 <3; 2; 3 <2; 4", "2", "1 3"},
		{"through its parent", "1; 1.1; 1.2; 2 <1", "1.1", "2"},
		{"inherited", "1; 2 <1; 2.1; 2.2; 2.2.1; 3 <2.1", "1", "2.1 2.2.1 3"},
		{"of a parent", "1; 1.1; 1.2 <1.1; 2 <1.2", "1", "2"},
		{"a named phase", "#1; 1; #2; 2; #3; 3; =  - DependsOn: Phase 1; 4; =  - DependsOn: Phase 2", "1", "3"},
		{"later waves", "1; 2; 3" + graph(`[["1", "2"], ["3"]]`), "1", "3"},
		{"its own mark does not matter", "x1; 2 <1 blocked", "1", "2"},
		{"done waits for nothing", "1; x2 <1; 3 <2", "1", ""},
		{"optional holds nothing", "1; *2 <1; 3 <2", "1", "2"},
		{"unknown", "1", "9", ""},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, ids(schedule.Dependants(parse(t, tasks(c.plan)), c.of)), c.want) })
	}
}
