package query

import (
	"context"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// StatusResult is the progress of every plan, or of the one that was named.
type StatusResult struct {
	reply.Reply
	Plans []PlanProgress `json:"plans"`
}

// Status sums up the plans.
func Status(ctx context.Context, r *repo.Repo) (*StatusResult, error) {
	choices, err := store.Choices(r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result := &StatusResult{}
	var lead *store.Snapshot
	for _, c := range choices {
		s, err := store.Load(r, c)
		if err != nil {
			return nil, reply.Explain(err)
		}
		timelines, err := describe.Timelines(s, nil)
		if err != nil {
			return nil, reply.Explain(err)
		}
		result.Plans = append(result.Plans, progress(ctx, s, cards(s, timelines)))
		if lead == nil || describe.Urgency(s) > describe.Urgency(lead) {
			lead = s
		}
	}
	result.Next = []string{lead.Runnable(describe.Next(lead).Next[0])}
	result.Notes = lead.Notes.List
	return result, nil
}
