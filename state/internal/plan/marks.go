package plan

import "slices"

// SetMarks is SetMark for each of some tasks that are not parents, in one pass.
func (p *Plan) SetMarks(marks map[ID]Mark) []byte {
	e := p.editor()
	// open marks the tasks that are not done, or have such a child. ticked and unticked mark the tasks at or below
	// which this call sets Done, or another mark.
	open, ticked, unticked := map[*Task]bool{}, map[*Task]bool{}, map[*Task]bool{}
	for _, t := range slices.Backward(p.Tasks) {
		m, set := marks[t.ID]
		switch {
		case t.isParent && unticked[t] && t.Mark == Done:
			e.mark(t, Pending)
		case t.isParent && ticked[t] && !open[t]:
			e.clearComment(t)
			e.mark(t, Done)
		case t.isParent:
		case set && m != Unknown && p.byID[t.ID] == t:
			e.clearComment(t)
			e.mark(t, m)
			ticked[t] = m == Done
			unticked[t] = m != Done
			open[t] = m != Done
		default:
			open[t] = t.Mark != Done
		}
		if t.RequiredByParent() {
			open[t.Parent] = open[t.Parent] || open[t]
			ticked[t.Parent] = ticked[t.Parent] || ticked[t]
			unticked[t.Parent] = unticked[t.Parent] || unticked[t]
		}
	}
	return e.Apply()
}
