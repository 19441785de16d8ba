package page

import (
	"cmp"
	"slices"

	"github.com/notch/notch/cmd/internal/view/diagram"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// The graph is read like text: one column for each wave, from left to right, wrapped into bands.
// Sizes are in CSS pixels.
const (
	boxWidth, boxHeight = 172, 48
	columnGap           = 40
	bandWidth           = 5*boxWidth + 4*columnGap
	captionHeight       = 40
	// longestEdge is the most columns that a drawn edge crosses, which keeps a drawing linear in its plan.
	longestEdge = 16
)

// slot is a place in a column: a task's box, a junction's dot, or a wire that passes on its way from an earlier column.
type slot struct {
	end          diagram.End
	wire         bool
	column       *column
	before, next []*slot
	y            float64 // of its middle
	lane         int     // its place among the slots whose edges go on into the next band, from the top
}

func (s *slot) height() float64 {
	if s.wire || s.end.Task == "" {
		return 10
	}
	return boxHeight + 10
}

type column struct {
	index    int
	wave     int // from 1; 0 for a column of junctions
	slots    []*slot
	band     *band
	x, width float64
}

func (c *column) height() (sum float64) {
	for _, s := range c.slots {
		sum += s.height()
	}
	return sum
}

// band is one row of columns. Its lanes are the wires that leave its last column for the next band.
type band struct {
	columns     []*column
	top, height float64
	lanes       int
}

// route is an edge with the slots that it passes, its ends included.
type route struct {
	diagram.Edge
	slots []*slot
}

type layout struct {
	columns       []*column
	bands         []*band
	routes        []route
	undrawn       int
	margin        float64
	width, height float64
}

func arrange(order query.Order) *layout {
	l := &layout{}
	edges := diagram.Edges(order)
	slots := l.fill(order.Waves, edges)
	l.connect(edges, slots)
	l.reduceCrossings()
	l.wrap()
	l.place()
	return l
}

// fill makes one column for each wave, and one more after each wave that the last edge into a junction leaves.
func (l *layout) fill(waves [][]state.TaskID, edges []diagram.Edge) map[diagram.End]*slot {
	waveOf := map[diagram.End]int{}
	for n, wave := range waves {
		for _, id := range wave {
			waveOf[diagram.End{Task: id}] = n
		}
	}
	for _, e := range edges {
		if e.To.Task == "" {
			waveOf[e.To] = max(waveOf[e.To], waveOf[e.From])
		}
	}
	junctions := make([][]diagram.End, len(waves))
	for j := (diagram.End{Junction: 1}); ; j.Junction++ {
		n, exists := waveOf[j]
		if !exists {
			break
		}
		junctions[n] = append(junctions[n], j)
	}
	slots := map[diagram.End]*slot{}
	add := func(c *column, ends []diagram.End) {
		c.index = len(l.columns)
		l.columns = append(l.columns, c)
		for _, end := range ends {
			slots[end] = &slot{end: end, column: c}
			c.slots = append(c.slots, slots[end])
		}
	}
	for n, wave := range waves {
		ends := make([]diagram.End, len(wave))
		for i, id := range wave {
			ends[i].Task = id
		}
		add(&column{wave: n + 1, width: boxWidth}, ends)
		if len(junctions[n]) > 0 {
			add(&column{}, junctions[n])
		}
	}
	return slots
}

// connect routes each edge through every column between its ends. The edges into one junction share their wire,
// and so do the other edges of one source.
func (l *layout) connect(edges []diagram.Edge, slots map[diagram.End]*slot) {
	type owned struct {
		owner  diagram.End
		column *column
	}
	wires := map[owned]*slot{}
	joined := map[[2]*slot]bool{}
	join := func(a, b *slot) {
		if !joined[[2]*slot{a, b}] {
			joined[[2]*slot{a, b}] = true
			a.next = append(a.next, b)
			b.before = append(b.before, a)
		}
	}
	for _, e := range edges {
		at, to := slots[e.From], slots[e.To]
		// Only a cycle makes an edge point backwards.
		if span := to.column.index - at.column.index; span < 1 || span > longestEdge {
			l.undrawn++
			continue
		}
		r := route{Edge: e, slots: []*slot{at}}
		owner := e.From
		if e.To.Task == "" {
			owner = e.To
		}
		for _, c := range l.columns[at.column.index+1 : to.column.index] {
			key := owned{owner, c}
			if wires[key] == nil {
				wires[key] = &slot{wire: true, column: c}
				c.slots = append(c.slots, wires[key])
			}
			join(at, wires[key])
			at = wires[key]
			r.slots = append(r.slots, at)
		}
		join(at, to)
		r.slots = append(r.slots, to)
		l.routes = append(l.routes, r)
	}
}

// reduceCrossings orders each column by the mean place of its neighbours.
// Sweeping back and forth undoes most crossings.
func (l *layout) reduceCrossings() {
	order := func(c *column, neighbours func(*slot) []*slot) {
		for _, s := range c.slots {
			s.y = mean(neighbours(s), s.y)
		}
		slices.SortStableFunc(c.slots, func(a, b *slot) int { return cmp.Compare(a.y, b.y) })
		for i, s := range c.slots {
			s.y = (float64(i) + 0.5) / float64(len(c.slots))
		}
	}
	for _, c := range l.columns {
		order(c, func(*slot) []*slot { return nil })
	}
	for sweep := range 5 {
		for i := range l.columns {
			if sweep%2 == 0 {
				order(l.columns[i], func(s *slot) []*slot { return s.before })
			} else {
				order(l.columns[len(l.columns)-1-i], func(s *slot) []*slot { return s.next })
			}
		}
	}
}

func mean(slots []*slot, otherwise float64) float64 {
	if len(slots) == 0 {
		return otherwise
	}
	var sum float64
	for _, s := range slots {
		sum += s.y
	}
	return sum / float64(len(slots))
}

// wrap divides the columns into bands. Junctions stay with the wave before them, and a band that is nearly full
// ends there, so that one wire and not many goes round.
func (l *layout) wrap() {
	var b *band
	var x float64
	for i, c := range l.columns {
		end := x + c.width
		if i+1 < len(l.columns) && l.columns[i+1].wave == 0 {
			end += columnGap
		}
		tooWide := end > bandWidth+columnGap
		nearlyFull := i > 0 && l.columns[i-1].wave == 0 && x > bandWidth*2/3
		if b == nil || c.wave > 0 && (tooWide || nearlyFull) {
			b = &band{}
			x = 0
			l.bands = append(l.bands, b)
		}
		c.band = b
		c.x = x
		b.columns = append(b.columns, c)
		b.height = max(b.height, c.height())
		l.width = max(l.width, x+c.width)
		x += c.width + columnGap
	}
	for _, b := range l.bands {
		for _, s := range b.columns[len(b.columns)-1].slots {
			if len(s.next) > 0 {
				s.lane = b.lanes
				b.lanes++
			}
		}
		l.margin = max(l.margin, b.ribbon())
	}
	l.margin += 12
	l.width += 2 * l.margin
}

// pitch is the distance between a band's lanes, and ribbon the room that they take together.
func (b *band) pitch() float64 { return min(5, 30/float64(max(b.lanes, 1))) }

func (b *band) ribbon() float64 {
	if b.lanes == 0 {
		return 0
	}
	return 10 + b.pitch()*float64(b.lanes)
}

// place puts each slot as near to the height of those that lead to it as its neighbours allow.
func (l *layout) place() {
	for _, b := range l.bands {
		b.top = l.height + captionHeight
		for i, c := range b.columns {
			c.x += l.margin
			wanted := make([]float64, len(c.slots))
			for j, s := range c.slots {
				wanted[j] = b.top + b.height/2
				if i > 0 {
					wanted[j] = mean(s.before, wanted[j])
				}
			}
			settle(c.slots, wanted, b.top, b.top+b.height-c.height())
		}
		l.height = b.top + b.height + b.ribbon() + 4
	}
}

// settle sets each slot's y as near to the wanted one as it can, keeping their order and avoiding overlap. Slots that
// would collide move together. lowest and highest bound the y at which a tight stack of all the slots could start.
func settle(slots []*slot, wanted []float64, lowest, highest float64) {
	type run struct{ sum, n float64 }
	var runs []run
	offsets := make([]float64, len(slots))
	stacked := 0.0
	for i, s := range slots {
		offsets[i] = stacked + s.height()/2
		stacked += s.height()
		r := run{wanted[i] - offsets[i], 1}
		for len(runs) > 0 && runs[len(runs)-1].sum/runs[len(runs)-1].n > r.sum/r.n {
			last := runs[len(runs)-1]
			r = run{r.sum + last.sum, r.n + last.n}
			runs = runs[:len(runs)-1]
		}
		runs = append(runs, r)
	}
	i := 0
	for _, r := range runs {
		for range int(r.n) {
			slots[i].y = min(max(r.sum/r.n, lowest), highest) + offsets[i]
			i++
		}
	}
}
