package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Requirement is one entry of the tasks' Requirements fields, and what shows that it is met.
type Requirement struct {
	Name  string       `json:"name"`
	Tasks []CitingTask `json:"tasks"`
	// Witnesses lists the first few witnesses of the citing tasks. A parent contributes those of its subtasks, and a
	// stale tick contributes none.
	Witnesses []string `json:"witnesses"`
}

// CitingTask is a task that cites a requirement.
type CitingTask struct {
	ID     reply.TaskID `json:"id"`
	Status reply.Status `json:"status"`
	Proof  reply.Proof  `json:"proof,omitempty"`
}

// requirements returns every requirement that a task cites, in the order of their names. It is never nil.
// It takes a card for each of the plan's tasks.
func requirements(s *store.Snapshot, tasks []Card) []Requirement {
	witnesses := standingWitnesses(s.Plan, tasks)
	list := []Requirement{}
	place := map[string]int{}
	for i, task := range s.Plan.Tasks {
		citing := CitingTask{ID: tasks[i].ID, Status: tasks[i].Status, Proof: tasks[i].Proof}
		for _, name := range task.Requirements() {
			key := strings.ToLower(name)
			if key == "none" || key == "n/a" || key == "-" {
				continue
			}
			if _, listed := place[key]; !listed {
				place[key] = len(list)
				list = append(list, Requirement{Name: name, Witnesses: []string{}})
			}
			r := &list[place[key]]
			if len(r.Tasks) == 0 || r.Tasks[len(r.Tasks)-1] != citing {
				r.Tasks = append(r.Tasks, citing)
				r.Witnesses = withWitnesses(r.Witnesses, witnesses[i])
			}
		}
	}
	sortByName(list)
	return list
}

// standingWitnesses returns, by each task's index, the witnesses of its tick and of the ticks under it.
func standingWitnesses(p *plan.Plan, tasks []Card) [][]string {
	witnesses := make([][]string, len(tasks))
	for i, task := range slices.Backward(p.Tasks) {
		if tasks[i].Status == reply.StatusDone && !tasks[i].Proof.Below(reply.ProofWaived) {
			witnesses[i] = withWitnesses(nil, tasks[i].Witnesses)
		}
		for _, child := range task.Children {
			witnesses[i] = withWitnesses(witnesses[i], witnesses[child.Index])
		}
	}
	return witnesses
}

// withWitnesses appends the names that the list lacks, up to evidence.MaxNames.
func withWitnesses(list, more []string) []string {
	for _, name := range more {
		if len(list) < evidence.MaxNames && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

var digits = regexp.MustCompile(`[0-9]+`)

// sortByName puts 1.2 before 1.10.
func sortByName(list []Requirement) {
	padded := make(map[string]string, len(list))
	for _, r := range list {
		padded[r.Name] = digits.ReplaceAllStringFunc(r.Name, func(n string) string { return fmt.Sprintf("%09s", n) })
	}
	slices.SortStableFunc(list, func(a, b Requirement) int { return strings.Compare(padded[a.Name], padded[b.Name]) })
}
