package policy

import (
	"slices"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// openContext returns the context tasks that are being worked on again, for which the task must wait.
func openContext(s *store.Snapshot, task *plan.Task) []*plan.Task {
	if !s.Workflow.OutdatedBy(workflow.AnyLanding) {
		return nil
	}
	return slices.DeleteFunc(s.Plan.Context(task), func(other *plan.Task) bool {
		return other.Mark != plan.InProgress || other.Line > task.Line || slices.Contains(s.Plan.Upstream(other), task)
	})
}

// Authors returns all who implemented one of the tasks.
func Authors(s *store.Snapshot, tasks []*plan.Task) ([]string, error) {
	var authors []string
	for _, task := range tasks {
		state, err := s.Peek(task.ID)
		if err != nil {
			return nil, err
		}
		for _, actor := range state.Implementers {
			if !sets.ContainsFold(authors, actor) {
				authors = append(authors, actor)
			}
		}
	}
	return authors, nil
}

// FirstBase returns the commit from which the first of some tasks was started, or "" if none was.
func FirstBase(s *store.Snapshot, counts func(*plan.Task) bool) (flow.Hash, error) {
	var first *flow.Event
	for _, task := range s.Plan.Tasks {
		if !counts(task) {
			continue
		}
		state, err := s.Peek(task.ID)
		if err != nil {
			return "", err
		}
		if claimed := state.FirstClaim; claimed != nil && (first == nil || claimed.Time.Before(first.Time)) {
			first = claimed
		}
	}
	if first == nil {
		return "", nil
	}
	return first.Claim.Base, nil
}
