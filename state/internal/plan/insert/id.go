package insert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// FreeID returns the next ID in the numbering of the new task's siblings. No task of the plan has that ID or depends on
// it, in any spelling, and taken returns false for it.
func FreeID(p *plan.Plan, task Task, taken func(plan.ID) bool) plan.ID {
	used := map[string]bool{}
	for _, t := range p.Tasks {
		for _, id := range append(slices.Clip(t.DependsOn), t.ID) {
			used[taskid.Normalize(string(id))] = true
		}
	}
	series := seriesAt(locate(p, task))
	for n := series.last(p) + 1; ; n++ {
		id := series.id(n)
		if !used[taskid.Normalize(string(id))] && !taken(id) {
			return id
		}
	}
}

// series describes a family of IDs that differ only in their last number.
type series struct {
	stem   string
	digits int // the minimum width, padded with zeros
}

func seriesAt(at position) series {
	underParent := series{}
	if at.parent != nil {
		underParent.stem = string(at.parent.ID) + "."
	}
	if at.sibling == nil {
		return underParent
	}
	id := string(at.sibling.ID)
	upToNumber := id[:strings.LastIndexAny(id, lex.Digits)+1]
	stem := strings.TrimRight(upToNumber, lex.Digits)
	leavesParent := at.parent != nil && taskid.Extends(at.sibling.ID, at.parent.ID) &&
		!strings.HasPrefix(stem, underParent.stem)
	if upToNumber == "" || leavesParent {
		return underParent
	}
	if number := upToNumber[len(stem):]; number[0] == '0' {
		return series{stem, len(number)}
	}
	return series{stem: stem}
}

func (s series) last(p *plan.Plan) int {
	last := 0
	for _, t := range p.Tasks {
		rest, inSeries := strings.CutPrefix(string(t.ID), s.stem)
		digits, _ := lex.CutDigits(rest)
		n, err := strconv.ParseInt(digits, 10, 32)
		if inSeries && err == nil {
			last = max(last, int(n))
		}
	}
	return last
}

func (s series) id(n int) plan.ID { return plan.ID(fmt.Sprintf("%s%0*d", s.stem, s.digits, n)) }
