package query

import (
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// history is a snapshot with the timeline of each journal.
type history struct {
	snapshot  *store.Snapshot
	timelines map[plan.ID]describe.Timeline
}

// timeline returns the history of a task, under whatever ID it is on record.
func (h history) timeline(id plan.ID) describe.Timeline {
	state := h.snapshot.Replayed[id]
	return h.timelines[plan.ID(state.RecordedAs())].Of(state)
}

// readHistory reuses the timelines of earlier whose journals are unchanged.
func readHistory(s *store.Snapshot, earlier history) (history, error) {
	timelines, err := describe.Timelines(s, earlier.timelines)
	return history{s, timelines}, err
}

// onHistory runs a command on the history of the chosen plan.
func onHistory[R reply.Result](r *repo.Repo, command func(history) (R, error)) (R, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (none R, _ error) {
		h, err := readHistory(s, history{})
		if err != nil {
			return none, err
		}
		return command(h)
	})
}

// firstCommand returns a reply that suggests what `notch next` would suggest first.
func firstCommand(s *store.Snapshot) reply.Reply {
	return reply.Reply{Next: describe.Next(s).Next[:1]}
}
