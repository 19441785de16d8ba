package flow

import (
	"slices"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/flow/workflow"
)

func TestWhereTheLogIsAskedForAndWhatLands(t *testing.T) {
	for _, c := range []struct {
		workflow     string
		track        workflow.TrackName
		rules        RulesVersion
		takes, lands string
	}{
		{"quick", "", ProofRules, "", "land"},
		{"micro", "", ProofRules, "implement", "land quality-review"},
		{"micro", "", FirstRules, "implement", "land"},
		{"tdd", "", ProofRules, "recheck refactor rework", "commit land log review"},
		{"tdd", "TDDSkip", ProofRules, "implement recheck rework", "commit land log review"},
		{"tdd", "PhaseReview", ProofRules, "integration recheck rework", "commit land log review"},
		{"lifecycle", "executor", ProofRules, "", "land result"},
		{"lifecycle", "review", ProofRules, "", "land review"},
	} {
		source, _ := workflow.Builtin(c.workflow)
		w := newMachine(t, string(source)).workflow
		task := Task{Status: InProgress, Rules: c.rules, Workflow: w, Track: w.TrackNamed(c.track), Parts: []Part{{}}}
		var takes, lands []string
		for _, stage := range w.Reachable(task.Track) {
			task.Stage = stage.Name
			if task.TakesLog() {
				takes = append(takes, string(stage.Name))
			}
			if task.LandsNext() {
				lands = append(lands, string(stage.Name))
			}
			if goesOn := stage.Automatic() && c.rules == ProofRules; task.GoesOn("anybody") != goesOn {
				t.Errorf("%s under rules %d: at %s, going on is not %v", c.workflow, c.rules, stage.Name, goesOn)
			}
		}
		slices.Sort(takes)
		slices.Sort(lands)
		if strings.Join(takes, " ") != c.takes || strings.Join(lands, " ") != c.lands {
			t.Errorf("%s %s: %q take the log and %q land, want %q and %q", c.workflow, c.track, takes, lands, c.takes, c.lands)
		}
	}
}
