package state

import (
	"slices"

	"github.com/notch/notch/internal/fault"
)

// Overview is the progress of every plan, or of the one that was named.
type Overview struct {
	Reply
	Plans []Progress `json:"plans"`
}

// Progress is how far one plan has come.
type Progress struct {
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
	ChangedSinceGate int    `json:"changed_since_gate,omitempty"`
	Counts           Counts `json:"counts"`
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

// Counts counts a plan's tasks. Parents are not counted, nor are optional tasks that nobody has taken up.
type Counts struct {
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
func (r *Repo) Status() (*Overview, error) {
	choices, err := r.choices()
	if err != nil {
		return nil, explain(err)
	}
	overview := &Overview{}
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

func (l *ledger) progress(cards []Card) Progress {
	p := Progress{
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
		} else if card.Status != Pending && card.Status != Done {
			p.Attention = append(p.Attention, card)
		}
		if p.Counts.add(card.Task); card.Score != nil {
			p.Tiers = append(p.Tiers, TierRow{Task: card.ID, Title: card.Title, Score: *card.Score, Tier: card.Tier, Domain: card.Domain})
		}
	}
	return p
}

func (c *Counts) add(t Task) {
	if t.IsParent {
		return
	}
	if t.Optional && t.Status == Pending {
		c.Optional++
		return
	}
	c.Total++
	switch t.Status {
	case Pending:
		c.Pending++
	case InProgress:
		c.InProgress++
	case Blocked:
		c.Blocked++
	case NeedsHuman:
		c.NeedsHuman++
	case Done:
		c.Done++
	}
	switch t.Proof {
	case Proven:
		c.Proven++
	case Waived:
		c.Waived++
	case Unproven:
		c.Unproven++
	}
}

// replayAll reads the journal of every task that has one.
func (l *ledger) replayAll() error {
	_, err := l.timelines(nil)
	return err
}

// Listing is every task of a plan, parents too, in document order.
type Listing struct {
	Reply
	Tasks       []Task       `json:"tasks"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// List returns the plan's tasks; when statuses are given, only those that have one of them.
func (r *Repo) List(statuses ...Status) (*Listing, error) {
	return onPlan(r, func(l *ledger) (*Listing, error) {
		known := []Status{Pending, InProgress, Blocked, NeedsHuman, Done}
		if i := slices.IndexFunc(statuses, func(s Status) bool { return !slices.Contains(known, s) }); i >= 0 {
			return nil, fault.New(fault.BadInput, "usage", "%q is not a status; these are: %s", statuses[i], someOf(known)).WithFix("notch list --status pending")
		}
		if err := l.replayAll(); err != nil {
			return nil, err
		}
		tasks := slices.DeleteFunc(l.describeAll(l.plan.Tasks), func(t Task) bool {
			return len(statuses) > 0 && !slices.Contains(statuses, t.Status)
		})
		return &Listing{Reply: Reply{Next: []string{"notch next"}}, Tasks: tasks, Diagnostics: l.diagnostics(l.findings())}, nil
	})
}
