package state

// StatusResult is the progress of every plan, or of the one that was named.
type StatusResult struct {
	Reply
	Plans []PlanProgress `json:"plans"`
}

// Status sums up the plans.
func (r *Repo) Status() (*StatusResult, error) {
	choices, err := r.choices()
	if err != nil {
		return nil, explain(err)
	}
	result := &StatusResult{}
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
		result.Plans = append(result.Plans, l.progress(l.cards(timelines)))
		if lead == nil || l.urgency() > lead.urgency() {
			lead = l
		}
	}
	result.Next = []string{lead.address(lead.next().Next[0])}
	result.Notes = lead.said.notes
	return result, nil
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
