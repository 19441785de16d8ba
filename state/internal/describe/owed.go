package describe

import (
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/store"
)

// noteTestsOwed says why a plan whose boxes are all ticked is not complete, and returns the command that goes on.
func noteTestsOwed(s *store.Snapshot) string {
	owed := s.TestsOwed()
	s.Note("The plan is not complete until these tests pass: %s. Add a task that writes their code, "+
		"or reopen the one that wrote them.", prose.SomeOf(owed.Shown()))
	for _, task := range s.TicksWithFailures() {
		if !task.Owed().Among(owed).IsZero() {
			return shell.Join("notch", "reopen", task.ID, "--reason", "Its tests are still owed")
		}
	}
	return "notch list"
}
