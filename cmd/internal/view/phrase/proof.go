package phrase

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Proof says what a tick is worth, and what its task did not have to pass.
func Proof(task state.Task) string {
	var parts []string
	if task.Proof != state.ProofWaived {
		parts = append(parts, string(task.Proof))
	}
	for _, waiver := range task.Waivers {
		parts = append(parts, string(waiver.Gate)+" waived")
	}
	if len(task.Dropped) > 0 {
		parts = append(parts, "a failed check was changed")
	}
	return Join(", ", parts...)
}

// Proofs counts ticks by their labels, and leaves out the labels that none has.
func Proofs(c state.ProofCounts) string {
	var parts []string
	for _, proof := range state.Proofs() {
		if n := c.Labelled(proof); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, proof))
		}
	}
	return strings.Join(parts, ", ")
}

// Meaning explains a label to a reader who does not know notch.
func Meaning(proof state.Proof) string {
	return map[state.Proof]string{
		state.ProofProven: "the checks pass, no old test was lost, " +
			"and a witness fails without the change and passes with it",
		state.ProofChecked:    "the checks pass, and no test is known to need the change",
		state.ProofOverridden: "it landed although old tests were lost",
		state.ProofWaived:     "a person excused a gate",
		state.ProofManual:     "a person signed it off, with no check",
		state.ProofStale:      "its text has changed since it landed",
		state.ProofUnproven:   "notch did not land it, or no check could run",
	}[proof]
}

// Doubtful reports whether a task deserves a person's look: its tick is less than checked, or a check was dropped.
func Doubtful(task state.Task) bool {
	return task.Proof.Below(state.ProofChecked) || len(task.Dropped) > 0
}

// TestList is some of a task's tests, on one line.
type TestList struct {
	Title, Text string
	// Doubtful is true of a list that speaks against the task.
	Doubtful bool
}

// TestLists returns the lists that a task has, with at most so many names in each.
func TestLists(tests state.NamedTests, most int) []TestList {
	var lists []TestList
	add := func(title string, names []string, aside string, doubtful bool) {
		if len(names) > 0 {
			lists = append(lists, TestList{Title: title, Text: Tests(names, most) + aside, Doubtful: doubtful})
		}
	}
	add("Witnesses", tests.Witnesses, "", false)
	add("Overrides", tests.Overrides, " ("+prose.Clip(strings.Join(tests.OverrideReasons, "; "), 300)+")", true)
	add("Owed", tests.Owed, " (landed failing, on purpose)", true)
	add("Inherited", tests.Inherited, " (failing before the task too)", false)
	add("Flaky", tests.Flaky, "", false)
	return lists
}

// Tests names the first tests of a list. Its last entry may already count some that are not named.
func Tests(names []string, most int) string {
	clipped := make([]string, len(names))
	for i, name := range names {
		clipped[i] = prose.Clip(name, 120)
	}
	if len(names) > most && strings.HasPrefix(names[len(names)-1], "… and ") {
		return strings.Join(clipped[:most], ", ") + " and many more"
	}
	return prose.List(clipped, most)
}

// RequirementTasks names the tasks that cite a requirement, each with its label, or with where it stands.
func RequirementTasks(r query.Requirement, most int) string {
	tasks := make([]string, len(r.Tasks))
	for i, task := range r.Tasks {
		tasks[i] = fmt.Sprintf("%s (%s)", task.ID, cmp.Or(string(task.Proof), Words(task.Status)))
	}
	return prose.List(tasks, most)
}

// Unwitnessed names the requirements that have no witness. It is empty when all have one.
func Unwitnessed(requirements []query.Requirement) string {
	var names []string
	for _, r := range requirements {
		if len(r.Witnesses) == 0 {
			names = append(names, prose.Clip(r.Name, 60))
		}
	}
	return prose.List(names, 40)
}
