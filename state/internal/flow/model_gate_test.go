package flow_test

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// finale is a plan's own journal, and the test's record of it since work last began.
type finale struct {
	planState flow.Plan
	text      []byte
	rubric    *grading.Rubric

	// ran is how the gate's last run went, and on what. reviewed is the tree whose last review passed.
	ran           evidence.Mark
	tree          flow.Hash
	reviewed      flow.Hash
	vouched, asks bool
	// rejections counts the reviews that failed, for good.
	rejections int
}

func (f *finale) record(t *rapid.T, e flow.Event) bool {
	recorded, err := f.planState.Decide(e, "ada", time.Unix(0, 0))
	if err != nil {
		return false
	}
	line, err := journal.Encode(recorded)
	if err != nil {
		t.Fatal(err)
	}
	f.text = append(append(f.text, line...), '\n')
	return true
}

func (f *finale) gate(t *rapid.T, tree flow.Hash, mark evidence.Mark) {
	step := evidence.Step{Name: evidence.CheckTest, Mark: mark}
	if mark == evidence.Partial {
		step.Mark, step.Owed = evidence.Skip, "by hand"
	}
	final := evidence.Conclude([]evidence.Step{{Name: "build", Mark: evidence.Pass}, step})
	final.Reviewed = f.rubric != nil
	if f.record(t, flow.Event{Kind: flow.Gated, Code: &flow.Code{Tree: tree}, Final: &final}) {
		f.ran, f.tree, f.vouched = mark, tree, false
	}
}

// review allows one retry, as micro does.
func (f *finale) review(t *rapid.T, objects bool) {
	var review grading.Review
	if objects {
		review.Findings = []grading.Finding{{Grade: "issue", Issue: "a fault"}}
	}
	if f.rubric == nil || !f.record(t, flow.Event{
		Kind: flow.Reviewed, Review: &review, Code: &flow.Code{Tree: f.tree},
		Verdict: f.planState.Judge(f.rubric, review, 1),
	}) {
		return
	}
	f.reviewed = f.tree
	if objects {
		f.reviewed, f.rejections = "", f.rejections+1
	}
	f.asks = objects && f.rejections > 1
	if f.asks != f.planState.Stuck() {
		t.Fatalf("after %d rejections, whether a person is asked is %t", f.rejections, !f.asks)
	}
}

func (f *finale) accept(t *rapid.T) {
	switch {
	case !f.record(t, flow.Event{Kind: flow.Waived}):
	case f.ran == evidence.Partial && !f.vouched:
		f.vouched = true
	case f.asks:
		f.reviewed, f.asks = f.tree, false
	}
}

func (f *finale) void(t *rapid.T, kind flow.Kind) {
	f.record(t, flow.Event{Kind: kind})
	f.ran, f.reviewed, f.vouched, f.asks = "", "", false, false
}

// A final gate stands passed only if its last run did, or a person vouched for it, and its review saw that tree.
// Replay gives the live state, and a passing run and a clean review always complete the plan.
func TestModelOfTheFinalGate(t *testing.T) {
	for _, review := range []*grading.Rubric{nil, editions(t, "micro", sabotage{})[0].GateReview.Rubric} {
		passed := 0
		rapid.Check(t, func(t *rapid.T) {
			f := &finale{rubric: review}
			for range 30 {
				switch action := pick(t, "action", "gate", "gate", "gate", "review", "review", "object", "accept",
					"accept", "voided", "withdrawn"); action {
				case "gate":
					f.gate(t, pick[flow.Hash](t, "tree", "a", "b"),
						pick(t, "mark", evidence.Pass, evidence.Pass, evidence.Partial, evidence.Fail))
				case "review", "object":
					f.review(t, action == "object")
				case "accept":
					f.accept(t)
				default:
					f.void(t, flow.Kind(action))
				}
				if !f.planState.Passed() {
					continue
				}
				if passed++; f.ran != evidence.Pass && !f.vouched || review != nil && f.reviewed != f.tree {
					t.Fatalf("the gate stands passed after:\n%s", f.text)
				}
			}
			replayed, err := journal.NewReader(plan.Locate("demo/tasks.md"),
				func(string) ([]byte, error) { return f.text, nil }).Plan()
			if err != nil || !reflect.DeepEqual(replayed, f.planState) {
				t.Fatalf("replay gives %+v, %v", replayed, err)
			}
			f.void(t, flow.Voided)
			f.gate(t, "a", evidence.Pass)
			f.review(t, false)
			if !f.planState.Passed() {
				t.Fatalf("there is no way on after:\n%s", f.text)
			}
		})
		if passed == 0 {
			t.Error("no walk passed the gate")
		}
	}
}
