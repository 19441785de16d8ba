package query

import (
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// readCards replays the journals, and returns the plan's cards.
func readCards(s *store.Snapshot) ([]Card, error) {
	all, err := describe.Survey(s, describe.WithoutChecks, func(task *plan.Task, t describe.Timeline) Card {
		return ownCard(s, task, t)
	})
	if err != nil {
		return nil, err
	}
	return boardCards(s, all), nil
}

// onCards runs a command on the cards of the chosen plan.
func onCards[R reply.Result](r *repo.Repo, command func(*store.Snapshot, []Card) R) (R, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (none R, _ error) {
		cards, err := readCards(s)
		if err != nil {
			return none, err
		}
		return command(s, cards), nil
	})
}

// firstCommand returns a reply that suggests what `notch next` would suggest first.
func firstCommand(s *store.Snapshot) reply.Reply {
	return reply.Reply{Next: describe.Next(s).Next[:1]}
}
