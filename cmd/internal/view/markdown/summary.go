package markdown

import (
	"cmp"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// longest is how many characters GitHub takes in a pull request's description.
const longest = 65536

// Summary returns a pull request's description: what landed with which proof, what was waived, and what is open.
func Summary(x *query.ExportResult) string {
	for most := 400; ; most /= 2 {
		if text := summary(x, most); len(text) < longest || most == 1 {
			return text
		}
	}
}

func summary(x *query.ExportResult, most int) string {
	var d document
	var landed, exceptions, open, steps, times [][]string
	for _, exported := range x.Tasks {
		card := exported.Task
		exceptions = append(exceptions, exceptionsOf(exported.TaskDetail)...)
		if lane := phrase.LaneOf(card); lane == phrase.Done {
			landed = append(landed, []string{
				string(card.ID), prose.Clip(card.Title, 100), phrase.Proof(card.Task),
				phrase.Tests(card.Witnesses, 3), checks(exported.Checks),
				verdicts(exported.Rounds), number(card.Rework), phrase.Hash(exported.Commit),
			})
		} else if lane != phrase.Optional {
			open = append(open, []string{
				string(card.ID), prose.Clip(card.Title, 100), strings.ToLower(lane.Title()),
				string(card.Stage), why(card),
			})
		}
	}
	for _, step := range x.Gate {
		steps = append(steps, []string{string(step.Name), string(step.Result), step.Detail})
	}
	for _, s := range x.Stays {
		times = append(times, []string{
			phrase.StageName(s), phrase.Millis(s.Millis), number(s.Visits), number(s.Setbacks),
		})
	}
	d.progress(2, x.Progress)
	d.section(3, "Exceptions", []string{"Task", "What", "By", "Reason"}, exceptions, most)
	doneTitles := []string{"Task", "Title", "Proof", "Witnesses", "Checks", "Reviews", "Rework", "Commit"}
	d.section(3, "Done", doneTitles, landed, most)
	d.requirements(x.Requirements, most)
	d.section(3, "Open", []string{"Task", "Title", "Status", "Stage", "Why"}, open, min(most, 30))
	if len(steps) > 0 {
		title := "Final gate: " + string(x.Progress.Gate)
		d.heading(3, phrase.Join(", accepted by a person: ", title, x.Progress.GateAccepted))
		d.table([]string{"Step", "Result", "Detail"}, steps, most)
	}
	d.warnings(3, x.Progress)
	if len(times) > 0 {
		d.block("<details><summary>Time in each stage</summary>")
		d.table([]string{"Stage", "Time", "Visits", "Setbacks"}, times, most)
		d.block("</details>")
	}
	d.block("From " + code(x.Progress.File) + "." + legend(x.Progress.Counts.ProofCounts))
	return d.String()
}

// requirements adds the table from each requirement to its tasks and their witnesses.
func (d *document) requirements(requirements []query.Requirement, most int) {
	rows := make([][]string, len(requirements))
	for i, r := range requirements {
		rows[i] = []string{r.Name, phrase.RequirementTasks(r, 8), cmp.Or(phrase.Tests(r.Witnesses, 5), "none")}
	}
	d.section(3, "Requirements", []string{"Requirement", "Tasks", "Witnesses"}, rows, most)
	if names := phrase.Unwitnessed(requirements); names != "" {
		d.block("With no witness: " + escape(names) + ".")
	}
}

// legend explains the labels that are in use.
func legend(counts state.ProofCounts) string {
	var text strings.Builder
	for _, proof := range state.Proofs() {
		if counts.Labelled(proof) > 0 {
			text.WriteString(" _" + prose.Title(proof) + "_: " + phrase.Meaning(proof) + ".")
		}
	}
	return text.String()
}

func exceptionsOf(detail query.TaskDetail) [][]string {
	var rows [][]string
	id := string(detail.Task.ID)
	tests := detail.Task.NamedTests
	if len(tests.Overrides) > 0 {
		reasons := strings.Join(tests.OverrideReasons, "; ")
		rows = append(rows, []string{id, "overridden: " + phrase.Tests(tests.Overrides, 8), "", reasons})
	}
	if len(tests.Owed) > 0 {
		rows = append(rows, []string{id, "landed failing: " + phrase.Tests(tests.Owed, 8), "", ""})
	}
	if detail.Task.Proof == state.ProofStale {
		rows = append(rows, []string{id, "stale", "", phrase.Meaning(state.ProofStale)})
	}
	if signOff := detail.Task.SignOff; signOff != nil {
		rows = append(rows, []string{id, "signed off, with no check", signOff.Actor, signOff.Reason})
	}
	for _, waiver := range detail.Task.Waivers {
		rows = append(rows, []string{id, string(waiver.Gate) + " waived", waiver.Actor, waiver.Reason})
	}
	for _, command := range detail.Task.Dropped {
		rows = append(rows, []string{id, "a check failed, and was then changed or removed", "", command})
	}
	if detail.NoChange != "" {
		rows = append(rows, []string{id, "no change", "", detail.NoChange})
	}
	return rows
}

func checks(all []state.Check) string {
	parts := make([]string, len(all))
	for i, c := range all {
		var aside string
		if c.Outcome != state.OutcomePassed {
			aside = phrase.Outcome(c)
		}
		if c.Tests != nil {
			aside = c.Tests.String()
		}
		parts[i] = string(c.Name)
		if aside != "" {
			parts[i] += " (" + aside + ")"
		}
	}
	return prose.List(parts, 8)
}

func verdicts(rounds []state.ReviewRound) string {
	parts := make([]string, len(rounds))
	for i, round := range rounds {
		parts[i] = string(round.Verdict)
	}
	return strings.Join(parts, " → ")
}
