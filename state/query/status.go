// Package query holds the commands that show where plans stand: status, list, show, board, graph, export, watch and
// the like. None runs a check or changes a plan.
package query

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// StatusResult is the progress of every plan, or of the one that was named.
type StatusResult struct {
	reply.Reply
	Plans []PlanProgress `json:"plans"`
}

// Status sums up the plans, and suggests the next command of the most urgent.
func Status(ctx context.Context, r *repo.Repo) (*StatusResult, error) {
	choices, err := lookup.Choices(r)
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
		cards, err := readCards(s)
		if err != nil {
			return nil, reply.Explain(err)
		}
		result.Plans = append(result.Plans, progress(ctx, s, cards))
		if lead == nil || describe.Urgency(s) > describe.Urgency(lead) {
			lead = s
		}
	}
	result.Next = []string{lead.Runnable(describe.Next(lead).Next[0])}
	result.Notes = lead.Notes.List
	return result, nil
}

// PlanProgress is how far one plan has come.
type PlanProgress struct {
	Name     string `json:"name"`
	Title    string `json:"title,omitempty"`
	File     string `json:"file"`
	Workflow string `json:"workflow"`
	Open     bool   `json:"open"`
	Complete bool   `json:"complete"`
	// Approved and Gate are absent where the workflow has neither. Gate is the last verdict, or "owed".
	Approved *bool         `json:"approved,omitempty"`
	Gate     reply.Verdict `json:"gate,omitempty"`
	// GateAccepted is the reason with which a person accepted a PARTIAL gate.
	GateAccepted string `json:"gate_accepted,omitempty"`
	// ChangedSinceGate counts the files of code that have been committed since the gate passed.
	ChangedSinceGate int              `json:"changed_since_gate,omitempty"`
	Counts           reply.TaskCounts `json:"counts"`
	// Usage is what the agents of `notch run` have used for its tasks, its planning and its final review.
	Usage usage.Usage `json:"usage,omitzero"`
	// Groups is the progress by phase, or in a plan without phases by topmost parent.
	Groups []Group `json:"groups,omitempty"`
	// Ready holds the tasks that can start now.
	Ready []reply.TaskID `json:"ready"`
	// Attention holds the tasks that are in progress, blocked or waiting for a person.
	Attention   []Card             `json:"attention"`
	Diagnostics []reply.Diagnostic `json:"diagnostics"`
	// Tiers has a row for each task, where the workflow gives tiers.
	Tiers []TierRow `json:"tiers,omitempty"`

	// PredatesNotch is true if the plan was finished before notch was set up, so its missing final gate is expected.
	PredatesNotch bool `json:"-"`
}

// TierRow is a task's complexity, and the tier of its implementer.
type TierRow struct {
	Task   reply.TaskID `json:"task"`
	Title  string       `json:"title"`
	Score  int          `json:"score"`
	Tier   reply.Tier   `json:"tier"`
	Domain reply.Domain `json:"domain"`
}

// Group is the progress of a run of tasks with the same Card.Group.
type Group struct {
	Name   string           `json:"name"`
	Counts reply.TaskCounts `json:"counts"`
}

func progress(ctx context.Context, s *store.Snapshot, cards []Card) PlanProgress {
	p := PlanProgress{
		Name: s.Name, File: s.File, Workflow: s.Workflow.Name, Open: s.IsOpen(), Complete: s.Complete(),
		Title: s.Plan.Title, Groups: groups(cards), Ready: []reply.TaskID{}, Attention: []Card{},
		Diagnostics: s.Diagnostics(policy.Diagnostics(s)), PredatesNotch: s.PredatesNotch(),
	}
	p.Counts.Loose = len(describe.LooseOpenBoxes(s))
	p.Usage = planUsage(s, cards)
	if s.Workflow.Approval {
		now, err := policy.Fingerprints(s, s.PlanState.Approval)
		approval := s.PlanState.Approval
		approved := err == nil && approval != nil && len(policy.ChangedDocuments(approval, now)) == 0
		p.Approved = &approved
	}
	if s.PlanState.Gated != nil {
		p.Gate = reply.Verdict(s.PlanState.Gated.Final.Verdict)
		p.ChangedSinceGate = len(policy.ChangedSinceGate(ctx, s))
	} else if s.GateOwed() {
		p.Gate = "owed"
	}
	if s.PlanState.Accepted != nil {
		p.GateAccepted = s.PlanState.Accepted.Reason
	}
	for _, card := range cards {
		if card.Ready {
			p.Ready = append(p.Ready, card.ID)
		} else if card.AwaitsSignOff() || card.Status != reply.StatusPending && card.Status != reply.StatusDone {
			p.Attention = append(p.Attention, card)
		}
		p.Counts.Add(card.Task)
		if card.Score != nil {
			p.Tiers = append(p.Tiers, TierRow{
				Task: card.ID, Title: card.Title, Score: *card.Score, Tier: card.Tier, Domain: card.Domain,
			})
		}
	}
	return p
}

// groups returns nothing for a plan that is all one group. Tasks outside any are counted together, last.
func groups(cards []Card) []Group {
	var list []Group
	var rest Group
	for _, card := range cards {
		if card.Group == "" {
			rest.Counts.Add(card.Task)
			continue
		}
		if len(list) == 0 || list[len(list)-1].Name != card.Group {
			list = append(list, Group{Name: card.Group})
		}
		list[len(list)-1].Counts.Add(card.Task)
	}
	if rest.Counts != (reply.TaskCounts{}) {
		list = append(list, rest)
	}
	if len(list) < 2 {
		return nil
	}
	return list
}

func planUsage(s *store.Snapshot, cards []Card) usage.Usage {
	parts := slices.Clone(s.PlanState.Used[""])
	for _, card := range cards {
		if card.Usage.Known() {
			parts = append(parts, card.Usage)
		}
	}
	return usage.Sum(parts...)
}
