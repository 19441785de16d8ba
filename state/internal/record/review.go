package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
)

// RoundName returns the file name of one round of a task's review.
func RoundName(task string, round flow.Round) string {
	return fmt.Sprintf("task-%s-review-%d.md", strings.ReplaceAll(task, ".", "-"), round.Number)
}

// Round returns one round of review as a page. It holds only what the journal does.
func Round(task string, round flow.Round) []byte {
	return page(fmt.Sprintf("Review %d of task %s", round.Number, task), round)
}

// FinalRoundName returns the file name of one round of a plan's final review.
func FinalRoundName(round flow.Round) string { return fmt.Sprintf("final-review-%d.md", round.Number) }

// FinalRound returns one round of a plan's final review as a page.
func FinalRound(name string, round flow.Round) []byte {
	return page(fmt.Sprintf("Final review %d of %s", round.Number, typeset.Heading(name)), round)
}

// PhaseReview returns the merged report of a phase's panel, as its newest round leaves it.
func PhaseReview(phase, task string, round flow.Round) []byte {
	return page(fmt.Sprintf("Phase %s review (task %s, round %d)", typeset.Text(phase), task, round.Number), round)
}

func page(title string, round flow.Round) []byte {
	var b strings.Builder
	rubric := round.Rubric
	panel := len(rubric.Experts) > 0
	fmt.Fprintf(&b, "# %s\n\n- **Verdict:** %s\n", title, round.Word())
	if score, scored := round.Score(); scored {
		fmt.Fprintf(&b, "- **Score:** %s%%\n", grading.Number(score))
	}
	if !panel {
		fmt.Fprintf(&b, "- **Reviewer:** %s\n", typeset.Text(round.Reviews[0].Actor))
	}
	fmt.Fprintf(&b, "- **Time:** %s\n- **Tree:** %s\n", round.Time.UTC().Format(time.RFC3339), round.Tree)
	if len(round.TestsTouched) > 0 {
		fmt.Fprintf(&b, "- **Test files changed since red:** %s\n", codes(round.TestsTouched))
	}
	if panel {
		writeCounts(&b, round)
		writeSteps(&b, "Integration verification", round.Steps)
	}
	if rubric.Scores != nil {
		writeScores(&b, rubric.Scores, round.Reviews[0].Scores)
	}
	if len(rubric.Grades) > 0 {
		writeFindings(&b, round)
	}
	for _, review := range round.Reviews {
		writeReview(&b, rubric, review)
	}
	return []byte(typeset.Page(b.String()))
}

func writeScores(b *strings.Builder, scoring *grading.Scoring, scores []grading.Score) {
	b.WriteString("\n## Scores\n\n| Item | Score | Note |\n|---|---|---|\n")
	for _, score := range scores {
		value := cmp.Or(score.Mark, fmt.Sprintf("%v of %v", score.Value, scoring.Max(score.Name)))
		fmt.Fprintf(b, "| %s | %s | %s |\n", typeset.Cell(score.Name), value, typeset.Cell(score.Note))
	}
}

func writeCounts(b *strings.Builder, round flow.Round) {
	grades := round.Rubric.Grades
	row := func(label string, value func(grading.Grade) string) {
		b.WriteString("| " + label)
		for _, grade := range grades {
			b.WriteString(" | " + value(grade))
		}
		b.WriteString(" |\n")
	}
	count := func(findings []grading.Finding) func(grading.Grade) string {
		return func(grade grading.Grade) string { return strconv.Itoa(len(graded(findings, grade))) }
	}
	b.WriteString("\n## Counts\n\n")
	row("Expert", func(g grading.Grade) string { return g.Name })
	row("---", func(grading.Grade) string { return "---" })
	for _, review := range round.Reviews {
		row(review.Expert, count(review.Findings))
	}
	row("Total", count(round.Findings()))
}

func graded(findings []grading.Finding, grade grading.Grade) []grading.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f grading.Finding) bool { return f.Grade != grade.Name })
}

func writeFindings(b *strings.Builder, round flow.Round) {
	rubric := round.Rubric
	b.WriteString("\n## Findings\n")
	if len(round.Findings()) == 0 {
		b.WriteString("\nNone.\n")
	}
	for _, grade := range rubric.Grades {
		if len(graded(round.Findings(), grade)) > 0 {
			fmt.Fprintf(b, "\n### %s\n\n", strings.TrimSuffix(grade.Name+": "+grade.Title, ": "))
		}
		for _, review := range round.Reviews {
			for _, finding := range graded(review.Findings, grade) {
				writeFinding(b, cmp.Or(review.Expert, tag(rubric, finding)), finding, rubric.Advice)
			}
		}
	}
}

func tag(rubric *grading.Rubric, f grading.Finding) string {
	if typeset.Text(f.Tag) == "" {
		return ""
	}
	return rubric.Tag + " " + typeset.Text(f.Tag)
}

func writeFinding(b *strings.Builder, label string, f grading.Finding, advice string) {
	b.WriteString("- ")
	if label != "" {
		fmt.Fprintf(b, "**%s** ", label)
	}
	if f.File != "" {
		b.WriteString(typeset.Code(f.Place()) + ": ")
	} else if label == "" {
		b.WriteString("In general: ")
	}
	b.WriteString(typeset.Text(f.Issue) + "\n")
	if f.Advice != "" {
		fmt.Fprintf(b, "  - %s: %s\n", advice, typeset.Text(f.Advice))
	}
}

func writeReview(b *strings.Builder, rubric *grading.Rubric, review grading.Review) {
	if review.Expert != "" {
		fmt.Fprintf(b, "\n## Report: %s\n\n- **Reviewer:** %s\n", review.Expert, typeset.Text(review.Actor))
	} else if review.Summary != "" || len(review.Observations) > 0 {
		b.WriteString("\n## Observations\n\n")
	}
	if review.Summary != "" {
		fmt.Fprintf(b, "- **Summary:** %s\n", typeset.Text(review.Summary))
	}
	for _, grade := range rubric.Grades {
		if text := review.Observations[grade.Observation]; text != "" {
			fmt.Fprintf(b, "- **%s:** %s\n", grade.Observation, typeset.Text(text))
		}
	}
	if review.Expert != "" {
		for _, finding := range review.Findings {
			writeFinding(b, finding.Grade, finding, rubric.Advice)
		}
	}
	for _, note := range rubric.Notes {
		for i, text := range review.Notes[note.Name] {
			if i == 0 {
				fmt.Fprintf(b, "\n## %s\n\n", prose.Title(note.Name))
			}
			fmt.Fprintf(b, "%d. %s\n", i+1, typeset.Opening(text))
		}
	}
	if len(review.Fixed)+len(review.Edited) > 0 {
		b.WriteString("\n## Fixed by the reviewer\n\n")
	}
	for _, fix := range review.Fixed {
		writeFinding(b, fix.Grade, fix, "")
	}
	if len(review.Edited) > 0 {
		fmt.Fprintf(b, "- **Files that changed, and were checked again:** %s\n", codes(review.Edited))
	} else if len(review.Fixed) > 0 {
		b.WriteString("- **No file changed**, so these fixes are the reviewer's word alone.\n")
	}
}
