package state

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

// Group is the progress of a run of tasks with the same Card.Group.
type Group struct {
	Name   string     `json:"name"`
	Counts TaskCounts `json:"counts"`
}

// groups returns nothing for a plan that is all one group. Tasks outside any are counted together, last.
func groups(cards []Card) []Group {
	var list []Group
	var rest Group
	for _, card := range cards {
		if card.Group == "" {
			rest.Counts.add(card.Task)
			continue
		}
		if len(list) == 0 || list[len(list)-1].Name != card.Group {
			list = append(list, Group{Name: card.Group})
		}
		list[len(list)-1].Counts.add(card.Task)
	}
	if rest.Counts != (TaskCounts{}) {
		list = append(list, rest)
	}
	if len(list) < 2 {
		return nil
	}
	return list
}
