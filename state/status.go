package state

import (
	"slices"

	"github.com/notch/notch/internal/fault"
)

// StatusResult is the progress of every plan, or of the one that was named.
type StatusResult struct {
	Reply
	Plans []PlanProgress `json:"plans"`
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
	Approved *bool   `json:"approved,omitempty"`
	Gate     Verdict `json:"gate,omitempty"`
	// GateAccepted is the reason with which a person accepted a PARTIAL gate.
	GateAccepted string `json:"gate_accepted,omitempty"`
	// ChangedSinceGate counts the files of code that have been committed since the gate passed.
	ChangedSinceGate int        `json:"changed_since_gate,omitempty"`
	Counts           TaskCounts `json:"counts"`
	// Groups is the progress by phase, or in a plan without phases by topmost parent.
	Groups []Group `json:"groups,omitempty"`
	// Ready holds the tasks that can start now.
	Ready []TaskID `json:"ready"`
	// Attention holds the tasks that are in progress, blocked or waiting for a person.
	Attention   []Card       `json:"attention"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Tiers has a row for each task, where the workflow gives tiers.
	Tiers []TierRow `json:"tiers,omitempty"`

	dormant bool
}

// TierRow is a task's complexity, and the tier of its implementer.
type TierRow struct {
	Task   TaskID `json:"task"`
	Title  string `json:"title"`
	Score  int    `json:"score"`
	Tier   Tier   `json:"tier"`
	Domain Domain `json:"domain"`
}

// TaskCounts counts a plan's tasks. Parents are not counted, nor are optional tasks that nobody has taken up.
type TaskCounts struct {
	Total      int `json:"total"`
	Pending    int `json:"pending"`
	InProgress int `json:"in_progress"`
	Blocked    int `json:"blocked"`
	NeedsHuman int `json:"needs_human"`
	Done       int `json:"done"`
	// Proven, Waived and Unproven add up to Done.
	Proven   int `json:"proven"`
	Waived   int `json:"waived"`
	Unproven int `json:"unproven"`
	// Optional counts the optional tasks left out of Total; Loose, the open checkboxes under no task.
	Optional int `json:"optional"`
	Loose    int `json:"loose"`
}

// Status sums up the plans.
func (r *Repo) Status() (*StatusResult, error) {
	choices, err := r.choices()
	if err != nil {
		return nil, explain(err)
	}
	overview := &StatusResult{}
	var lead *ledger
	for _, c := range choices {
		l, err := r.load(c)
		if err != nil {
			return nil, explain(err)
		}
		timelines, err := l.timelines(nil)
		if err != nil {
			return nil, explain(err)
		}
		overview.Plans = append(overview.Plans, l.progress(l.cards(timelines)))
		if lead == nil || l.urgency() > lead.urgency() {
			lead = l
		}
	}
	overview.Next = []string{lead.address(lead.agenda().Next[0])}
	overview.Notes = lead.said.notes
	return overview, nil
}

// urgency ranks plans for the one command that Status suggests.
func (l *ledger) urgency() int {
	for i, sign := range []bool{len(l.flying) > 0, l.open() && !l.dormant(), l.complete()} {
		if sign {
			return 3 - i
		}
	}
	return 0
}

func (l *ledger) progress(cards []Card) PlanProgress {
	p := PlanProgress{
		Name: l.Name, File: l.File, Workflow: l.workflow.Name, Open: l.open(), Complete: l.complete(),
		Title: l.plan.Title, Groups: groups(cards), Ready: []TaskID{}, Attention: []Card{}, Diagnostics: l.diagnostics(l.findings()),
	}
	p.Counts.Loose, p.dormant = len(l.openLoose()), l.dormant()
	if l.workflow.Approval {
		now, err := l.fingerprints()
		approved := err == nil && l.course.Approval != nil && len(changedDocuments(l.course.Approval, now)) == 0
		p.Approved = &approved
	}
	if l.course.Gated != nil {
		p.Gate, p.ChangedSinceGate = Verdict(l.course.Gated.Final.Verdict), len(l.changedSinceGate())
	} else if l.gateOwed() {
		p.Gate = "owed"
	}
	if l.course.Accepted != nil {
		p.GateAccepted = l.course.Accepted.Reason
	}
	for _, card := range cards {
		if card.Ready {
			p.Ready = append(p.Ready, card.ID)
		} else if card.Status != StatusPending && card.Status != StatusDone {
			p.Attention = append(p.Attention, card)
		}
		if p.Counts.add(card.Task); card.Score != nil {
			p.Tiers = append(p.Tiers, TierRow{Task: card.ID, Title: card.Title, Score: *card.Score, Tier: card.Tier, Domain: card.Domain})
		}
	}
	return p
}

func (c *TaskCounts) add(t Task) {
	if t.IsParent {
		return
	}
	if t.Optional && t.Status == StatusPending {
		c.Optional++
		return
	}
	c.Total++
	switch t.Status {
	case StatusPending:
		c.Pending++
	case StatusInProgress:
		c.InProgress++
	case StatusBlocked:
		c.Blocked++
	case StatusNeedsHuman:
		c.NeedsHuman++
	case StatusDone:
		c.Done++
	}
	switch t.Proof {
	case ProofProven:
		c.Proven++
	case ProofWaived:
		c.Waived++
	case ProofUnproven:
		c.Unproven++
	}
}

// replayAll reads the journal of every task that has one.
func (l *ledger) replayAll() error {
	_, err := l.timelines(nil)
	return err
}

// ListResult is every task of a plan, parents too, in document order.
type ListResult struct {
	Reply
	Tasks       []Task       `json:"tasks"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// ListRequest chooses tasks.
type ListRequest struct {
	// Statuses keeps only the tasks that have one of them. Empty keeps all.
	Statuses []Status
}

// List returns the plan's tasks.
func (r *Repo) List(request ListRequest) (*ListResult, error) {
	statuses := request.Statuses
	return onPlan(r, func(l *ledger) (*ListResult, error) {
		known := []Status{StatusPending, StatusInProgress, StatusBlocked, StatusNeedsHuman, StatusDone}
		if i := slices.IndexFunc(statuses, func(s Status) bool { return !slices.Contains(known, s) }); i >= 0 {
			return nil, fault.New(fault.BadInput, "usage", "%q is not a status; these are: %s", statuses[i], someOf(known)).WithFix("notch list --status pending")
		}
		if err := l.replayAll(); err != nil {
			return nil, err
		}
		tasks := slices.DeleteFunc(l.describeAll(l.plan.Tasks), func(t Task) bool {
			return len(statuses) > 0 && !slices.Contains(statuses, t.Status)
		})
		return &ListResult{Reply: Reply{Next: []string{"notch next"}}, Tasks: tasks, Diagnostics: l.diagnostics(l.findings())}, nil
	})
}
