package flow

import "testing"

func TestEachThresholdOnBothSides(t *testing.T) {
	for _, c := range []struct {
		workflow string
		stage    StageName
		values   []float64
		want     Verdict
	}{
		{"lifecycle", "quality", []float64{80, 80, 80, 80}, Accept},
		{"lifecycle", "quality", []float64{80.1, 79.9, 70.3, 89.7}, Accept},
		{"lifecycle", "quality", []float64{80, 80, 80, 79}, Escalate},
		{"lifecycle", "quality", []float64{60, 60, 60, 60}, Escalate},
		{"lifecycle", "quality", []float64{60, 60, 60, 59}, Reject},
		{"lifecycle", "checkpoint", []float64{1, 1, 1, 0.5, 0.5}, Accept},
		{"lifecycle", "checkpoint", []float64{1, 1, 1, 0}, Warn},
		{"lifecycle", "checkpoint", []float64{1, 0}, Warn},
		{"lifecycle", "checkpoint", []float64{1, 0.5, 0, 0}, Escalate},
		{"lifecycle", "review", []float64{0, 0, 0, 0}, Conditional},
		{"lifecycle", "review", []float64{6, 6, 6, 5}, Conditional},
		{"lifecycle", "review", []float64{6, 6, 6, 6}, Accept},
		{"micro", "quality-review", []float64{3, 3, 3}, Accept},
		{"micro", "quality-review", []float64{3, 3, 2}, Reject},
	} {
		source, _ := Builtin(c.workflow)
		w, err := Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		rubric := w.Stage(c.stage).Rubric
		var review Review
		for i, value := range c.values {
			score := Score{Value: value}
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
		result Result
		want   Outcome
	}{
		"95%":         {Result{Exit: 1, PassRate: 95, Tests: &Tests{Passed: 19, Failed: 1, Skipped: 80}}, Passed},
		"just under":  {Result{Exit: 1, PassRate: 95, Tests: &Tests{Passed: 949, Failed: 51}}, Failed},
		"no rate":     {Result{Exit: 1, Tests: &Tests{Passed: 99, Failed: 1}}, Failed},
		"packages":    {Result{Exit: 1, PassRate: 95, Tests: &Tests{Passed: 99, Failed: 1, Packages: true}}, Failed},
		"uncounted":   {Result{Exit: 1, PassRate: 95}, Failed},
		"other cause": {Result{Exit: 1, PassRate: 95, Tests: &Tests{Passed: 99}}, Failed},
		"timed out":   {Result{TimedOut: true, PassRate: 95, Tests: &Tests{Passed: 99, Failed: 1}}, TimedOut},
	} {
		if got := c.result.Outcome(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
