package attribution

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// WordingOf returns what an event records of the task's text.
func WordingOf(p *plan.Plan, task *plan.Task) flow.Wording {
	title := plan.BareTitle(task.Title)
	var namesakes []*plan.Task
	place := 0
	for _, other := range p.Tasks {
		if other == task {
			place = len(namesakes)
		}
		if plan.BareTitle(other.Title) == title {
			namesakes = append(namesakes, other)
		}
	}
	return entriesOf(p, namesakes)[place].text
}

// entriesOf returns an entry for each of the tasks, which must include all of their twins.
func entriesOf(p *plan.Plan, tasks []*plan.Task) []*entry {
	phases := p.PhaseHeadings()
	entries := make([]*entry, len(tasks))
	twins := map[flow.Wording][]*entry{}
	for i, task := range tasks {
		text := flow.Wording{Digest: task.Digest(), Under: under(task, phases)}
		entries[i] = &entry{
			id: task.ID, title: plan.BareTitle(task.Title), text: text, closed: task.Mark == plan.Done, index: i,
		}
		twins[text] = append(twins[text], entries[i])
	}
	for _, group := range twins {
		for rank, e := range group {
			e.text.Twins, e.text.Rank = len(group)-1, rank
		}
	}
	return entries
}

// under identifies the task's parent, or else its phase, without the number of either.
func under(task *plan.Task, phases map[string]string) string {
	title := strings.Replace(phases[task.Phase], task.Phase, "", 1)
	if task.Parent != nil {
		title = task.Parent.Title
	}
	if title == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(plan.BareTitle(title)))
	return hex.EncodeToString(sum[:4])
}

// Successors returns, for each task of a plan's earlier version, the same task in the later one: as it stood,
// renumbered or reworded. A task that is gone has none.
func Successors(before, after *plan.Plan) map[*plan.Task]*plan.Task {
	earlier := entriesOf(before, before.Tasks)
	pair(earlier, entriesOf(after, after.Tasks))
	successors := make(map[*plan.Task]*plan.Task, len(earlier))
	for i, e := range earlier {
		if e.partner != nil {
			successors[before.Tasks[i]] = after.Tasks[e.partner.index]
		}
	}
	return successors
}
