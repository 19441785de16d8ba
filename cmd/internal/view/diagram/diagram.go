// Package diagram owns a plan's graph in the languages of other tools: Mermaid and Graphviz's DOT.
// Nodes are named by number, so no ID or title is ever read as syntax.
package diagram

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

type node struct {
	name, label string
	lane        phrase.Lane
	critical    bool
}

type edge struct {
	from, to          string
	implied, critical bool
}

// drawing is what both languages say. A link of many tasks to many goes through a junction, to keep the edges few.
type drawing struct {
	waves     [][]node
	junctions []string
	edges     []edge
}

func draw(g *query.GraphResult) drawing {
	var d drawing
	cards := phrase.ByID(g.Tasks)
	critical := sets.Of(g.CriticalPath)
	names := map[state.TaskID]string{}
	for _, wave := range g.Waves {
		nodes := make([]node, len(wave))
		for i, id := range wave {
			names[id] = fmt.Sprint("t", len(names)+1)
			lane := phrase.LaneOf(*cards[id])
			label := fmt.Sprintf("%s %s %s", lane.Mark(), id, prose.Clip(cards[id].Title, 48))
			if proof := cards[id].Proof; proof != "" {
				label += " - " + string(proof)
			}
			nodes[i] = node{names[id], label, lane, critical[id]}
		}
		d.waves = append(d.waves, nodes)
	}
	for _, e := range Edges(g.Order) {
		for _, end := range []End{e.From, e.To} {
			if end.Task == "" && end.Junction > len(d.junctions) {
				d.junctions = append(d.junctions, fmt.Sprint("j", end.Junction))
			}
		}
		name := func(end End) string {
			if end.Task == "" {
				return d.junctions[end.Junction-1]
			}
			return names[end.Task]
		}
		d.edges = append(d.edges, edge{name(e.From), name(e.To), !e.Declared, e.Critical})
	}
	return d
}

// colours returns a lane's fill and outline. Text is always dark, so they serve on any background.
func colours(lane phrase.Lane) (fill, outline string) {
	switch lane {
	case phrase.Done:
		return "#dcf3e3", "#1d7a43"
	case phrase.Active:
		return "#dce9fd", "#1f5fd1"
	case phrase.Person:
		return "#f3e1fb", "#8a34b8"
	case phrase.Blocked:
		return "#fde2df", "#bf2e24"
	case phrase.Ready:
		return "#ffffff", "#0b7285"
	default:
		return "#f3f4f6", "#9aa1ab"
	}
}

// Mermaid returns a flowchart.
// Thick arrows and outlines are the critical path, and dotted arrows an order that is implied.
func Mermaid(g *query.GraphResult) string {
	var b strings.Builder
	d := draw(g)
	b.WriteString("flowchart LR\n")
	for _, diagnostic := range g.Diagnostics {
		// A comment's entities are not decoded, and all that Mermaid looks for in one is a directive's %%.
		message := strings.ReplaceAll(phrase.Line(diagnostic.Message), "%", "％")
		fmt.Fprintf(&b, "  %%%% line %d: %s\n", diagnostic.Line, message)
	}
	if len(d.waves) == 0 {
		b.WriteString("  empty[\"No tasks\"]\n")
	}
	var critical []string
	for n, wave := range d.waves {
		fmt.Fprintf(&b, "  subgraph w%d[\"Wave %[1]d\"]\n", n+1)
		for _, task := range wave {
			fmt.Fprintf(&b, "    %s(\"%s\"):::%s\n", task.name, mermaidText(task.label), task.lane)
			if task.critical {
				critical = append(critical, task.name)
			}
		}
		fmt.Fprintf(&b, "  end\n  class w%d wave\n", n+1)
	}
	for _, name := range d.junctions {
		fmt.Fprintf(&b, "  %s((\"all\"))\n", name)
	}
	for _, e := range d.edges {
		arrow := "-->"
		if e.critical {
			arrow = "==>"
		} else if e.implied {
			arrow = "-.->"
		}
		fmt.Fprintf(&b, "  %s %s %s\n", e.from, arrow, e.to)
	}
	for _, lane := range phrase.Lanes() {
		fill, outline := colours(lane)
		fmt.Fprintf(&b, "  classDef %s fill:%s,stroke:%s,color:#1b1f24\n", lane, fill, outline)
	}
	b.WriteString("  classDef wave fill:none,stroke:#9aa1ab,stroke-dasharray:2 4\n")
	if len(critical) > 0 {
		fmt.Fprintf(&b, "  classDef critical stroke-width:3px\n  class %s critical\n", strings.Join(critical, ","))
	}
	return b.String()
}

// mermaidText writes as an entity code each ASCII sign that Mermaid, its Markdown or its HTML could act on.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range phrase.Line(text) {
		safe := r != 'ﬂ' && r != '¶'
		if r <= unicode.MaxASCII {
			safe = unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/'?", r)
		}
		if safe {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// DOT returns a digraph. Bold arrows and outlines are the critical path, and dashed arrows an order that is implied.
func DOT(g *query.GraphResult) string {
	var b strings.Builder
	d := draw(g)
	fmt.Fprintf(&b, "digraph %s {\n  rankdir=LR\n  fontname=\"sans-serif\"\n", dotText(g.Plan))
	b.WriteString("  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"]\n  edge [color=\"#6b7280\"]\n")
	for _, diagnostic := range g.Diagnostics {
		fmt.Fprintf(&b, "  // line %d: %s\n", diagnostic.Line, dotText(diagnostic.Message))
	}
	pen := map[bool]int{false: 1, true: 3}
	for n, wave := range d.waves {
		fmt.Fprintf(&b, "  subgraph cluster_%d {\n", n+1)
		fmt.Fprintf(&b, "    label=\"Wave %d\"; style=\"rounded,dotted\"; color=\"#9aa1ab\"\n", n+1)
		for _, task := range wave {
			fill, outline := colours(task.lane)
			fmt.Fprintf(&b, "    %s [label=%s, fillcolor=%q, color=%q, penwidth=%d]\n",
				task.name, dotText(task.label), fill, outline, pen[task.critical])
		}
		b.WriteString("  }\n")
	}
	for _, name := range d.junctions {
		fmt.Fprintf(&b, "  %s [shape=point, width=0.1]\n", name)
	}
	for _, e := range d.edges {
		var attributes string
		if e.critical {
			attributes = " [penwidth=3]"
		} else if e.implied {
			attributes = " [style=dashed]"
		}
		fmt.Fprintf(&b, "  %s -> %s%s\n", e.from, e.to, attributes)
	}
	return b.String() + "}\n"
}

// dotText quotes a text. Graphviz expands escapes such as \N and entities such as &lt; inside quotes too.
func dotText(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(phrase.Line(text)) + `"`
}
