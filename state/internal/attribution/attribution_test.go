package attribution_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// parse reads tasks written as "x1 Title", with ";" between them. ">" indents one, and "/" begins its body.
func parse(t *testing.T, tasks string) *plan.Plan {
	t.Helper()
	var text strings.Builder
	for task := range strings.SplitSeq(tasks, ";") {
		task, nested := strings.CutPrefix(strings.TrimSpace(task), ">")
		indent, mark := "", " "
		if nested {
			indent = "  "
		}
		if rest, ticked := strings.CutPrefix(task, "x"); ticked {
			task, mark = rest, "x"
		}
		id, title, _ := strings.Cut(task, " ")
		fmt.Fprintf(&text, "%s- [%s] %s. %s\n", indent, mark, id, strings.ReplaceAll(title, "/", "\n    - "))
	}
	p, err := plan.Parse([]byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// land returns a journal for each ticked task.
func land(p *plan.Plan) []flow.Task {
	var journals []flow.Task
	for i, task := range p.Tasks {
		if task.Mark == plan.Done && !task.IsParent() {
			text := attribution.WordingOf(p, task)
			landing := &flow.Landing{Title: task.Title, LogID: string(task.ID)}
			e := flow.Event{Seq: 3, Time: time.Unix(int64(i), 0), Text: &text, Landing: landing}
			journals = append(journals, flow.Task{ID: string(task.ID), Status: flow.Done, Last: e, Landed: &e})
		}
	}
	return journals
}

// owners gives, for each task, the ID under which it landed: "-" for none, and with "~" where it is stale.
func owners(p *plan.Plan, journals []flow.Task, planState flow.Plan) string {
	byID := map[plan.ID]flow.Task{}
	for _, journal := range journals {
		byID[plan.ID(journal.ID)] = journal
	}
	index := attribution.Index{
		Plan: p, PlanState: planState,
		IDs:     func() []plan.ID { return slices.Collect(maps.Keys(byID)) },
		Journal: func(id plan.ID) (flow.Task, error) { return byID[id], nil },
	}
	var words []string
	for _, task := range p.Tasks {
		own := flow.New(string(task.ID))
		if i := slices.IndexFunc(journals, func(j flow.Task) bool { return j.ID == own.ID }); i >= 0 {
			own = journals[i]
		}
		switch state := index.State(task, own); {
		case state.Status != flow.Done:
			words = append(words, "-")
		case state.Reworded:
			words = append(words, "~"+state.RecordedAs())
		default:
			words = append(words, state.RecordedAs())
		}
	}
	return strings.Join(words, " ")
}

func TestALandingBelongsToItsText(t *testing.T) {
	for name, c := range map[string]struct{ landed, now, want string }{
		"as it stood":          {"x1 Add; 2 Sub", "x1 Add; 2 Sub", "1 -"},
		"an insertion":         {"x1 Add; x2 Sub", "1 New; x2 Add; x3 Sub", "- 1 2"},
		"a swap":               {"x1 Add; x2 Sub", "x1 Sub; x2 Add", "2 1"},
		"a swap with no proof": {"x1 Add; 2 Sub", "x1 Sub; x2 Add", "- 1"},
		"a tick that stays":    {"x1 Add; 2 Sub", "x1 Sub; 2 Add", "- -"},
		"a copy":               {"x1 Add", "x1 Add; x2 Add", "1 -"},
		"a new open task":      {"x1 Add", "1 Sub", "-"},
		"a new title":          {"x1 Add", "x1 Subtract", "~1"},
		"a new body":           {"x1 Add/ints", "1 New; x2 Add/floats", "- ~1"},
		"moved and touched up": {"x1 Add numbers", "1 New; x2 Add numbers and dates", "- ~1"},
		"moved and rewritten":  {"x1 Add numbers", "1 New; x2 Sort dates", "- -"},
		"another number":       {"x1 Write part 1; 2 Write part 2", "x2 Write part 2", "-"},
		"one title, two texts": {"x1 Test/add; 2 Test/sub", "x1 Test/sub; 2 Test/add", "- -"},

		"twins shift":         {"x1 Test; x2 Test", "1 New; x2 Test; x3 Test", "- 1 2"},
		"an open twin shifts": {"1 Test; x2 Test", "1 New; 2 Test; x3 Test", "- - 2"},
		"twins change places": {"x1 Test; 2 Test", "2 Test; x1 Test", "- 1"},
		"a twin is deleted":   {"x1 Test; x2 Test", "x2 Test", "2"},
		"a tick moves over":   {"x1 Test; 2 Test", "1 Test; x2 Test", "1 -"},
		"twins under parents": {"x1 API; >x1.1 Test", "1 CLI; >1.1 Test; x2 API; >x2.1 Test", "- - - 1.1"},
	} {
		if got := owners(parse(t, c.now), land(parse(t, c.landed)), flow.Plan{}); got != c.want {
			t.Errorf("%s: the landings are %q, want %q", name, got, c.want)
		}
	}
}

func TestTheFirstRulesKnowATaskByItsTitle(t *testing.T) {
	journals := land(parse(t, "x1 Add/ints; x2 Sub"))
	for _, journal := range journals {
		journal.Landed.Text = nil
	}
	if got, want := owners(parse(t, "x2 Mul; x3 *Add*/floats"), journals, flow.Plan{}), "~2 1"; got != want {
		t.Errorf("the landings are %q, want %q", got, want)
	}
}

func TestASupersededLandingProvesNothing(t *testing.T) {
	var planState flow.Plan
	if err := planState.Replay(flow.Event{Kind: flow.Superseded, Log: &flow.Log{ID: "1"}}); err != nil {
		t.Fatal(err)
	}
	if got := owners(parse(t, "x1 Add"), land(parse(t, "x1 Add")), planState); got != "-" {
		t.Errorf("the landing is %q", got)
	}
}

func TestAnyRenumberingKeepsEachProofWithItsTask(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var before, after, want []string
		ids := random.Perm(12)
		for i := range 8 {
			mark := []string{"", "x"}[random.IntN(2)]
			before = append(before, fmt.Sprintf("%s%d Write part %d", mark, i+1, i))
			after = append(after, fmt.Sprintf("%s%d Write part %d", mark, ids[i]+1, i))
			want = append(want, map[string]string{"": "-", "x": fmt.Sprint(i + 1)}[mark])
		}
		old, now := parse(t, strings.Join(before, ";")), parse(t, strings.Join(after, ";"))
		if got := owners(now, land(old), flow.Plan{}); got != strings.Join(want, " ") {
			t.Fatalf("from %q to %q the landings are %q, want %q", before, after, got, want)
		}
		successors := attribution.Successors(old, now)
		for i, task := range old.Tasks {
			if successors[task] != now.Tasks[i] {
				t.Fatalf("from %q to %q, task %s has another successor", before, after, task.ID)
			}
		}
	}
}
