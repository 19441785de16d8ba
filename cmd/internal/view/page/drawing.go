package page

import (
	"fmt"
	"math"
	"strings"

	"github.com/notch/notch/cmd/internal/view/diagram"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// drawing is the graph as the page shows it: boxes of HTML over wires of SVG.
type drawing struct {
	Width, Height int
	Boxes         []box
	Captions      []caption
	Junctions     []point
	Wires         []wire
	Undrawn       int
}

type point struct{ X, Y int }

type box struct {
	point
	*taskView
	Wave     int
	Critical bool
}

type caption struct {
	point
	Wave, Width int
	Group       string
}

type wire struct {
	// From and To are anchors, by which the page's script follows the edges.
	From, To, Path, Class string
}

func at(x, y float64) point { return point{int(math.Round(x)), int(math.Round(y))} }

func draw(order query.Order, tasks map[state.TaskID]*taskView) drawing {
	l := arrange(order)
	critical := sets.Of(order.CriticalPath)
	size := at(l.width, l.height)
	d := drawing{
		Width: size.X, Height: size.Y, Undrawn: l.undrawn,
		Captions: l.captions(order, tasks), Wires: l.wires(tasks),
	}
	for _, c := range l.columns {
		for _, s := range c.slots {
			if id := s.end.Task; !s.wire && id != "" {
				d.Boxes = append(d.Boxes, box{at(c.x, s.y-boxHeight/2), tasks[id], c.wave, critical[id]})
			} else if !s.wire {
				d.Junctions = append(d.Junctions, at(c.x, s.y))
			}
		}
	}
	return d
}

// captions numbers each wave, and names its group where that or a band begins.
// A name may run on over its group's waves.
func (l *layout) captions(order query.Order, tasks map[state.TaskID]*taskView) []caption {
	var captions []caption
	named := 0
	for _, c := range l.columns {
		if c.wave == 0 {
			continue
		}
		heading := caption{point: at(c.x, c.band.top-captionHeight), Wave: c.wave, Width: boxWidth}
		group := tasks[order.Waves[c.wave-1][0]].Task.Group
		if c == c.band.columns[0] || group != captions[named].Group {
			heading.Group = group
			named = len(captions)
		} else {
			captions[named].Width = heading.X + boxWidth - captions[named].X
		}
		captions = append(captions, heading)
	}
	return captions
}

// wires returns the critical path last, so that it lies on top.
func (l *layout) wires(tasks map[state.TaskID]*taskView) []wire {
	anchor := func(end diagram.End) string {
		if end.Task == "" {
			return fmt.Sprint("junction-", end.Junction)
		}
		return tasks[end.Task].Anchor
	}
	var wires, onTop []wire
	for _, r := range l.routes {
		w := wire{From: anchor(r.From), To: anchor(r.To), Path: l.path(r)}
		if !r.Declared {
			w.Class = "implied"
		}
		if r.Critical {
			w.Class = "critical"
			onTop = append(onTop, w)
		} else {
			wires = append(wires, w)
		}
	}
	return append(wires, onTop...)
}

// path returns a route as SVG path data, with an arrowhead where it ends at a task.
func (l *layout) path(r route) string {
	var b strings.Builder
	for i, to := range r.slots[1:] {
		from := r.slots[i]
		start := at(from.column.x+from.column.width, from.y)
		end := at(to.column.x, to.y)
		if i == 0 {
			fmt.Fprintf(&b, "M%d %d", start.X, start.Y)
		} else {
			fmt.Fprintf(&b, "H%d", start.X)
		}
		if from.column.band != to.column.band {
			l.turn(&b, from, end)
		} else if start.Y != end.Y {
			fmt.Fprintf(&b, "C%d %d %d %d %d %[4]d", start.X+18, start.Y, end.X-24, end.Y, end.X-6)
		}
		fmt.Fprintf(&b, "H%d", end.X)
	}
	if r.To.Task != "" {
		b.WriteString("m-5 -3.5l4.5 3.5l-4.5 3.5")
	}
	return b.String()
}

// turn takes a wire out of its band on the right, back along the gap below, and down to its slot in the next band.
// The lanes nest like a ribbon cable, so none crosses another.
func (l *layout) turn(b *strings.Builder, from *slot, end point) {
	const radius = 6
	band := from.column.band
	outward := band.pitch() * float64(band.lanes-1-from.lane)
	right := at(from.column.x+from.column.width+14+outward, band.top+band.height+10+outward)
	left := at(float64(end.X)-14-band.pitch()*float64(from.lane), 0)
	fmt.Fprintf(b,
		"H%dq%d 0 %[2]d %[2]dV%dq0 %[2]d -%[2]d %[2]dH%[4]dq-%[2]d 0 -%[2]d %[2]dV%[5]dq0 %[2]d %[2]d %[2]d",
		right.X-radius, radius, right.Y-radius, left.X+radius, end.Y-radius)
}
