package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
)

// Run tells the story of a run on one screen: what landed and at what cost, and what waits for a person.
func Run(t *Text, o *driver.Outcome) {
	t.Line("%s done in %s, with %s.",
		phrase.Count(len(o.Landed), "task"), phrase.Millis(o.Millis), phrase.Count(o.Calls, "agent call"))
	if o.Waited > 0 {
		t.Line("Of that time, %s was spent waiting for a host.", phrase.Millis(o.Waited))
	}
	t.taskOutcomes(o.Tasks)
	if o.Calls > 0 || o.Usage.Known() {
		t.Line("In all: %s.", cmp.Or(phrase.Usage(o.Usage), "tokens and cost unknown, as no agent reported them"))
		t.Line("The agents' output: %s", o.Output)
	}
	if len(o.Denied) > 0 {
		t.Line("Agents were denied: %s. If their work needs one, add it to agents.allow in notch.toml.",
			prose.Clip(prose.List(o.Denied, 3), 300))
	}
	t.summary(o.Summary)
	if o.Complete {
		t.Line("The plan is complete.")
	}
	if o.PR != nil {
		PR(t, o.PR)
	}
	if len(o.Questions) > 0 {
		t.Line("Waiting for a person:")
	}
	each(t, o.Questions, 20, "questions", func(q driver.Question) {
		t.Line("Task %s: %s", q.Task, prose.Clip(q.Reason, 600))
		t.Line("  %s", q.Fix)
	})
}

// taskOutcomes draws a table of the tasks. If there are too many to show, those that need attention come first, and
// then the most expensive.
func (t *Text) taskOutcomes(tasks []driver.TaskOutcome) {
	const most = 30
	if len(tasks) == 0 {
		return
	}
	if len(tasks) > most {
		tasks = slices.SortedStableFunc(slices.Values(tasks), func(a, b driver.TaskOutcome) int {
			return cmp.Or(urgency(b)-urgency(a), cmp.Compare(b.Usage.Dollars(), a.Usage.Dollars()))
		})
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "Task\tResult\tCalls\tIn\tOut\tCost\tTitle")
	for _, task := range tasks {
		result := cmp.Or(string(task.Proof), phrase.Join(" at ", phrase.Words(task.Status), string(task.Stage)))
		used := task.Usage
		title := prose.Squeeze(prose.Clip(task.Title, 40))
		fmt.Fprintf(columns, "%s\t%s\t%d\t%s\t%s\t%s\t%s\n", task.ID, result, task.Calls,
			phrase.Tokens(used.InputTokens), phrase.Tokens(used.OutputTokens), phrase.Cost(used), title)
	}
	_ = columns.Flush() // a strings.Builder never fails
	rows := strings.Split(strings.TrimSuffix(table.String(), "\n"), "\n")
	each(t, rows, 1+most, "tasks", func(row string) { t.Line("  %s", row) })
}

func urgency(task driver.TaskOutcome) int {
	if task.Status != state.StatusDone || task.Proof.Below(state.ProofChecked) {
		return 1
	}
	return 0
}

// DryRun shows what a run would do.
func DryRun(t *Text, r *driver.DryRunResult) {
	t.Line("Workflow %s, %s at a time. Nothing was started.", r.Workflow, phrase.Count(r.Jobs, "task"))
	t.waves(r.Waves)
	placeholders := strings.NewReplacer("{role}", "a task's own role", "{domain}", "DOMAIN")
	for _, agent := range r.Agents {
		t.Line("%s: %s", placeholders.Replace(agent.Role), cmp.Or(agent.Command, "by that role's name"))
		for _, name := range slices.Sorted(maps.Keys(agent.Files)) {
			t.Line("  %s holds:", name)
			t.quote(agent.Files[name])
		}
	}
}
