package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow"
)

// process is a task's reviews, in the shape that spec-workflow's dashboard reads.
type process struct {
	ReworkCount  int               `json:"reworkCount"`
	Outcome      string            `json:"reviewOutcome"`
	Findings     []attempt         `json:"findings,omitempty"`
	Observations map[string]string `json:"observations,omitempty"`
	AutoFixed    []fix             `json:"auto_fixed"`
}

type attempt struct {
	Attempt    int      `json:"attempt"`
	Categories []string `json:"categories"`
	Summary    string   `json:"summary"`
	Action     string   `json:"action"`
}

type fix struct {
	Category    string `json:"category"`
	File        string `json:"file"`
	Description string `json:"description"`
}

// writeProcess leaves a panel's rounds to the phase's report. It must be the log's
// last section. JSON strings hold no line ends, and here no bold field names, so none can pass for the layout.
func writeProcess(b *strings.Builder, task flow.Task) {
	if !task.Workflow.Uses(flow.HandInReview) && !task.Track.ChangesNoCode() {
		return
	}
	p := process{AutoFixed: []fix{}}
	for _, round := range task.Rounds {
		if len(round.Rubric.Experts) == 0 {
			p.add(round)
		}
	}
	if p.ReworkCount == 0 {
		p.Findings = nil
	}
	for _, stage := range task.Workflow.Stages {
		if stage.Rubric != nil && len(stage.Rubric.Experts) == 0 && task.Waived(flow.Gate(stage.Name)) {
			p.Outcome = "waived"
		}
	}
	data, _ := json.MarshalIndent(p, "", "  ")
	data = bytes.ReplaceAll(data, []byte("**"), []byte(`\u002a\u002a`))
	fmt.Fprintf(b, "\n---\n\n## Review Process\n\n```json\n%s\n```\n", data)
}

func (p *process) add(round flow.Round) {
	rubric := round.Rubric
	review := round.Reviews[0]
	label := func(f flow.Finding) string { return strings.TrimSuffix(f.Grade+":"+rubric.Grade(f.Grade).Title, ":") }
	row := attempt{Attempt: len(p.Findings) + 1, Categories: []string{}, Action: round.Word()}
	var issues []string
	for _, finding := range round.Findings() {
		row.Categories = append(row.Categories, label(finding))
		issues = append(issues, finding.Issue)
	}
	row.Categories = slices.Compact(row.Categories)
	row.Summary = cmp.Or(strings.Join(issues, "; "), "No findings")
	for _, fixed := range review.Fixed {
		p.AutoFixed = append(p.AutoFixed, fix{Category: label(fixed), File: fixed.Place(), Description: fixed.Issue})
	}
	if !round.Verdict.Passes() {
		p.ReworkCount++
	}
	p.Findings = append(p.Findings, row)
	p.Outcome = round.Word()
	p.Observations = review.Observations
}
