package page

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/notch/notch/cmd/internal/view/diagram"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func randomOrder(r *rand.Rand) query.Order {
	var order query.Order
	var earlier []state.TaskID
	for n := range 1 + r.IntN(20) {
		var wave []state.TaskID
		for i := range 1 + r.IntN(6) {
			wave = append(wave, state.TaskID(fmt.Sprint(n, ".", i)))
		}
		for i := 0; i < 3 && n > 0; i++ {
			from := max(0, len(earlier)-1-r.IntN(12))
			order.Links = append(order.Links, query.OrderLink{
				From: earlier[from:min(len(earlier), from+1+r.IntN(2))],
				To:   wave[r.IntN(len(wave)):],
			})
		}
		order.Waves = append(order.Waves, wave)
		earlier = append(earlier, wave...)
	}
	return order
}

func TestNothingOverlapsOrLeavesTheCanvas(t *testing.T) {
	for seed := range uint64(200) {
		order := randomOrder(rand.New(rand.NewPCG(seed, 0)))
		l := arrange(order)
		for _, c := range l.columns {
			floor := c.band.top
			for _, s := range c.slots {
				if s.y-s.height()/2 < floor-0.01 {
					t.Fatalf("seed %d: column %d overlaps at %v", seed, c.index, s.y)
				}
				floor = s.y + s.height()/2
			}
			if floor > c.band.top+c.band.height+0.01 || c.x+c.width > l.width || l.width > 1166 {
				t.Fatalf("seed %d: column %d ends at %v, %v on a canvas %v wide",
					seed, c.index, c.x+c.width, floor, l.width)
			}
		}
		// An edge has a slot of its own in each column that it crosses, so it runs behind no box.
		for _, r := range l.routes {
			for i, s := range r.slots {
				if s.column.index != r.slots[0].column.index+i || s.wire != (i > 0 && i < len(r.slots)-1) {
					t.Fatalf("seed %d: the edge %v skips a column", seed, r.Edge)
				}
			}
		}
		if got, want := len(l.routes)+l.undrawn, len(diagram.Edges(order)); got != want {
			t.Fatalf("seed %d: %d edges of %d are accounted for", seed, got, want)
		}
	}
}
