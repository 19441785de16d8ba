package policy

import (
	"cmp"
	"strings"

	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// RanAt returns the stage whose checks a task has just been through. An edit may first have sent it back there.
func RanAt(before, after flow.Task) *workflow.Stage {
	switch {
	case !before.At().Sealed():
		return before.At()
	case after.Evidence != nil && after.Evidence.Stage != "":
		return after.Workflow.Stage(after.Evidence.Stage)
	case after.Stage != "":
		return after.At()
	}
	return before.At()
}

// TestFacts returns the board records for runs of the tests. It skips a failed run with no counts, which has no pass
// rate.
func TestFacts(results []evidence.Result, iterations int) []board.Fact {
	var facts []board.Fact
	for _, result := range results {
		fact := board.Tests{
			Framework: result.Command, PassRate: 100,
			Failures: append([]string{}, result.Failing...), FixIterations: iterations,
		}
		if result.Tests != nil {
			fact.Framework = result.Tests.Runner
			fact.PassRate = grading.TwoPlaces(result.Tests.Rate())
		}
		if result.Name == evidence.CheckTest && (result.Tests != nil || result.Outcome() == evidence.Passed) {
			facts = append(facts, fact)
		}
	}
	return facts
}

// RoundFacts returns the board records for a round of review, if its stage posts any.
func RoundFacts(task string, round flow.Round) []board.Fact {
	score, _ := round.Score()
	review := round.Reviews[0]
	verdict := strings.ToLower(round.Word())
	switch round.Stage.Posts {
	case workflow.PostScores:
		fact := board.Quality{
			GateID: task, Score: grading.TwoPlaces(score), Dimensions: map[string]float64{}, Verdict: verdict,
		}
		for _, s := range review.Scores {
			fact.Dimensions[s.Name] = s.Value
		}
		return []board.Fact{fact}
	case workflow.PostCheckpoint:
		fact := board.Supervision{
			CheckpointID: task, Verdict: verdict, Score: grading.TwoPlaces(score / 100), Risks: []string{},
			Blocks: []string{},
		}
		for _, note := range round.Rubric.Notes {
			fact.Risks = append(fact.Risks, review.Notes[note.Name]...)
		}
		for _, finding := range round.Open() {
			fact.Blocks = append(fact.Blocks, finding.Issue)
		}
		return []board.Fact{fact}
	case workflow.PostFindings:
		var facts []board.Fact
		for _, f := range round.Findings() {
			dimension := cmp.Or(f.Tag, round.Rubric.Grade(f.Grade).Title, string(round.Stage.Name))
			facts = append(facts, board.Finding{
				File: f.File, Line: f.Line, Dimension: dimension,
				Severity: f.Grade, Description: f.Issue, SuggestedFix: f.Advice,
			})
		}
		return facts
	default:
		return nil
	}
}
