package reply

// TaskCounts counts a plan's tasks. Parents are not counted, nor are optional tasks that nobody has taken up.
type TaskCounts struct {
	Total      int `json:"total"`
	Pending    int `json:"pending"`
	InProgress int `json:"in_progress"`
	Blocked    int `json:"blocked"`
	NeedsHuman int `json:"needs_human"`
	Done       int `json:"done"`
	// ProofCounts add up to Done.
	ProofCounts
	// Optional counts the optional tasks left out of Total; Loose, the open checkboxes under no task.
	Optional int `json:"optional"`
	Loose    int `json:"loose"`
}

// Add counts one task.
func (c *TaskCounts) Add(t Task) {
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
		c.AddTick(t.Proof)
	}
}
