package drive

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
)

// ClearFalseTicksResult holds the tasks whose boxes were cleared.
type ClearFalseTicksResult struct {
	reply.Reply
	Tasks []reply.TaskID
}

// ClearFalseTicks opens each box that has been ticked since the run began, with no proof and no adoption.
func (s *Session) ClearFalseTicks(ctx context.Context) (*ClearFalseTicksResult, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*ClearFalseTicksResult, error) {
		result := &ClearFalseTicksResult{}
		if found, err := falseTicks(snapshot, s.ticked); err != nil || len(found) == 0 {
			return result, err
		}
		_, err := transition.Run(ctx, snapshot, func(tx *store.Transaction) error {
			found, err := falseTicks(tx.Snapshot, s.ticked)
			if err != nil {
				return err
			}
			for _, id := range found {
				if err := tx.Edit(tx.Snapshot.Plan.SetMark(id, plan.Pending)); err != nil {
					return err
				}
				result.Tasks = append(result.Tasks, reply.TaskID(id))
			}
			return tx.CommitAs(ctx, "untick %s %s", tx.Snapshot.Name, prose.SomeOf(found))
		})
		return result, err
	})
}

func ticks(s *store.Snapshot) []plan.ID {
	var ticked []plan.ID
	for _, task := range s.Plan.Tasks {
		if task.Mark == plan.Done && !task.IsParent() {
			ticked = append(ticked, task.ID)
		}
	}
	slices.Sort(ticked)
	return ticked
}

func falseTicks(s *store.Snapshot, before []plan.ID) ([]plan.ID, error) {
	var found []plan.ID
	for _, id := range ticks(s) {
		if _, old := slices.BinarySearch(before, id); old {
			continue
		}
		state, err := s.TaskState(id)
		if err != nil {
			return nil, err
		}
		if state.Status != flow.Done && !s.PlanState.Adopted(state, s.Plan.Task(id).Digest()) {
			found = append(found, id)
		}
	}
	return found, nil
}
