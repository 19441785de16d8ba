package flow

import (
	"testing"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

func TestEachThresholdOnBothSides(t *testing.T) {
	for _, c := range []struct {
		workflow string
		stage    workflow.StageName
		values   []float64
		want     grading.Verdict
	}{
		{"lifecycle", "quality", []float64{80, 80, 80, 80}, grading.Accept},
		{"lifecycle", "quality", []float64{80.1, 79.9, 70.3, 89.7}, grading.Accept},
		{"lifecycle", "quality", []float64{80, 80, 80, 79}, grading.Escalate},
		{"lifecycle", "quality", []float64{60, 60, 60, 60}, grading.Escalate},
		{"lifecycle", "quality", []float64{60, 60, 60, 59}, grading.Reject},
		{"lifecycle", "checkpoint", []float64{1, 1, 1, 0.5, 0.5}, grading.Accept},
		{"lifecycle", "checkpoint", []float64{1, 1, 1, 0}, grading.Warn},
		{"lifecycle", "checkpoint", []float64{1, 0}, grading.Warn},
		{"lifecycle", "checkpoint", []float64{1, 0.5, 0, 0}, grading.Escalate},
		{"lifecycle", "review", []float64{0, 0, 0, 0}, grading.Conditional},
		{"lifecycle", "review", []float64{6, 6, 6, 5}, grading.Conditional},
		{"lifecycle", "review", []float64{6, 6, 6, 6}, grading.Accept},
		{"micro", "quality-review", []float64{3, 3, 3}, grading.Accept},
		{"micro", "quality-review", []float64{3, 3, 2}, grading.Reject},
	} {
		source, _ := workflow.Builtin(c.workflow)
		w, err := workflow.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		rubric := w.Stage(c.stage).Rubric
		var review grading.Review
		for i, value := range c.values {
			score := grading.Score{Value: value}
			if len(rubric.Scores.Items) > 0 {
				score.Name = rubric.Scores.Items[i].ID
			}
			review.Scores = append(review.Scores, score)
		}
		if got := rubric.VerdictOf(review); got != c.want {
			t.Errorf("%s %s %v: got %s, want %s", c.workflow, c.stage, c.values, got, c.want)
		}
	}
}

func TestOnlyCountedTestsAreTolerated(t *testing.T) {
	for name, c := range map[string]struct {
		result evidence.Result
		want   evidence.Outcome
	}{
		"95%":         {evidence.Result{Exit: 1, PassRate: 95, Tests: &evidence.Tests{Passed: 19, Failed: 1, Skipped: 80}}, evidence.Passed},
		"just under":  {evidence.Result{Exit: 1, PassRate: 95, Tests: &evidence.Tests{Passed: 949, Failed: 51}}, evidence.Failed},
		"no rate":     {evidence.Result{Exit: 1, Tests: &evidence.Tests{Passed: 99, Failed: 1}}, evidence.Failed},
		"packages":    {evidence.Result{Exit: 1, PassRate: 95, Tests: &evidence.Tests{Passed: 99, Failed: 1, Packages: true}}, evidence.Failed},
		"uncounted":   {evidence.Result{Exit: 1, PassRate: 95}, evidence.Failed},
		"other cause": {evidence.Result{Exit: 1, PassRate: 95, Tests: &evidence.Tests{Passed: 99}}, evidence.Failed},
		"timed out":   {evidence.Result{TimedOut: true, PassRate: 95, Tests: &evidence.Tests{Passed: 99, Failed: 1}}, evidence.TimedOut},
	} {
		if got := c.result.Outcome(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
