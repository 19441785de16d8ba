package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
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

// writeProcess writes the task's reviews as JSON, except a panel's, which go in the phase's report. It must be the
// log's last section. Bold markers and fences are escaped, so that a reviewer's text cannot be read as part of the
// log's structure.
func writeProcess(b *strings.Builder, task flow.Task) {
	if task.SignedOff() || !task.Workflow.Uses(workflow.HandInReview) && !task.Track.ChangesNoCode() {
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
		if stage.Rubric != nil && len(stage.Rubric.Experts) == 0 && task.Waived(workflow.Gate(stage.Name)) {
			p.Outcome = "waived"
		}
	}
	data, _ := json.MarshalIndent(p, "", "  ")
	data = bytes.ReplaceAll(data, []byte("**"), []byte(`\u002a\u002a`))
	data = bytes.ReplaceAll(data, []byte("```"), []byte(`\u0060\u0060\u0060`))
	fmt.Fprintf(b, "\n---\n\n## Review Process\n\n```json\n%s\n```\n", joinShortLists(string(data)))
}

// joinShortLists puts each list of strings on one line where it fits, as prettier does.
func joinShortLists(indented string) string {
	lists := regexp.MustCompile(`(?m)^.*\[(\n *".*",?)+\n *\],?$`)
	breaks := regexp.MustCompile(`\n *`)
	return lists.ReplaceAllStringFunc(indented, func(list string) string {
		joined := breaks.ReplaceAllString(strings.ReplaceAll(list, ",\n", ", \n"), "")
		if uniseg.StringWidth(joined) > typeset.Width {
			return list
		}
		return joined
	})
}

func (p *process) add(round flow.Round) {
	rubric := round.Rubric
	review := round.Reviews[0]
	label := func(f grading.Finding) string {
		return strings.TrimSuffix(f.Grade+":"+rubric.Grade(f.Grade).Title, ":")
	}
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
