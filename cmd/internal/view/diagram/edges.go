package diagram

import (
	"slices"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// End is one end of an Edge: a task, or else a junction. Junctions count from 1, in the order of their first edges.
type End struct {
	Task     state.TaskID
	Junction int
}

// Edge is one arrow of a drawing.
type Edge struct {
	From, To           End
	Declared, Critical bool
}

// Edges returns the arrows that draw the links. A link of many tasks to many goes through a junction.
func Edges(order query.Order) []Edge {
	next := map[state.TaskID]state.TaskID{}
	for i := 1; i < len(order.CriticalPath); i++ {
		next[order.CriticalPath[i-1]] = order.CriticalPath[i]
	}
	var edges []Edge
	drawn := map[[2]state.TaskID]bool{}
	junctions := 0
	for _, link := range order.Links {
		if len(link.From) > 1 && len(link.To) > 1 {
			junctions++
			edges = append(edges, through(End{Junction: junctions}, link, next)...)
			continue
		}
		for _, from := range link.From {
			for _, to := range link.To {
				if pair := [2]state.TaskID{from, to}; !drawn[pair] {
					drawn[pair] = true
					edges = append(edges, Edge{End{Task: from}, End{Task: to}, link.Declared, next[from] == to})
				}
			}
		}
	}
	return edges
}

func through(junction End, link query.OrderLink, next map[state.TaskID]state.TaskID) []Edge {
	var edges []Edge
	var onward state.TaskID
	for _, from := range link.From {
		critical := next[from] != "" && slices.Contains(link.To, next[from])
		edges = append(edges, Edge{End{Task: from}, junction, link.Declared, critical})
		if critical {
			onward = next[from]
		}
	}
	for _, to := range link.To {
		edges = append(edges, Edge{junction, End{Task: to}, link.Declared, to == onward})
	}
	return edges
}
