package state

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/flow"
)

// postFacts adds to the board what a task's newest event shows, where its stage asks for that.
func (tx *transaction) postFacts(before, after flow.Task) error {
	var facts []board.Fact
	if len(after.Rounds) > len(before.Rounds) {
		facts = roundFacts(after.ID, after.Rounds[len(before.Rounds)])
	} else if stage := ranAt(before, after); after.Last.Kind == flow.Checked && stage.Posts == flow.PostTests {
		facts = testFacts(after.Last.Checks, before.Counters[stage.Fail.Counter])
	}
	for _, fact := range facts {
		if err := tx.post(after.ID, fact); err != nil {
			return err
		}
	}
	return nil
}

// ranAt returns the stage whose checks a task has just been through. An edit may first have sent it back there.
func ranAt(before, after flow.Task) *flow.Stage {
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

// testFacts leaves out a run that notch could not count and that failed, since it has no rate to vouch for.
func testFacts(results []flow.Result, iterations int) []board.Fact {
	var facts []board.Fact
	for _, result := range results {
		fact := board.Tests{Framework: result.Command, PassRate: 100, Failures: append([]string{}, result.Failing...), FixIterations: iterations}
		if result.Tests != nil {
			fact.Framework, fact.PassRate = result.Tests.Runner, twoPlaces(result.Tests.Rate())
		}
		if result.Name == flow.CheckTest && (result.Tests != nil || result.Outcome() == flow.Passed) {
			facts = append(facts, fact)
		}
	}
	return facts
}

func roundFacts(task string, round flow.Round) []board.Fact {
	score, _ := round.Score()
	review, verdict := round.Reviews[0], strings.ToLower(round.Word())
	switch round.Stage.Posts {
	case flow.PostScores:
		fact := board.Quality{GateID: task, Score: twoPlaces(score), Dimensions: map[string]float64{}, Verdict: verdict}
		for _, s := range review.Scores {
			fact.Dimensions[s.Name] = s.Value
		}
		return []board.Fact{fact}
	case flow.PostCheckpoint:
		fact := board.Supervision{CheckpointID: task, Verdict: verdict, Score: twoPlaces(score / 100), Risks: []string{}, Blocks: []string{}}
		for _, note := range round.Rubric.Notes {
			fact.Risks = slices.Concat(fact.Risks, review.Notes[note.Name])
		}
		for _, finding := range round.Open() {
			fact.Blocks = append(fact.Blocks, finding.Issue)
		}
		return []board.Fact{fact}
	case flow.PostFindings:
		var facts []board.Fact
		for _, f := range round.Findings() {
			dimension := cmp.Or(f.Tag, round.Rubric.Grade(f.Grade).Title, string(round.Stage.Name))
			facts = append(facts, board.Finding{File: f.File, Line: f.Line, Dimension: dimension, Severity: f.Grade, Description: f.Issue, SuggestedFix: f.Advice})
		}
		return facts
	default:
		return nil
	}
}

func twoPlaces(value float64) float64 { return math.Floor(value*100+1e-9) / 100 }

// post queues a record of what notch saw itself.
func (tx *transaction) post(worker string, fact board.Fact) error {
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	record, err := board.Entry{Worker: worker, Type: fact.Type(), Data: data, Vouched: true}.Record(tx.now)
	if err == nil {
		tx.writes = append(tx.writes, posting{tx.Discoveries(), record})
	}
	return err
}
