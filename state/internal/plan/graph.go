package plan

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/notch/notch/state/internal/markdown"
)

// graphWave is a wave of Kiro's graph: {"tasks": [...]}, or just the list.
type graphWave []graphTask

func (w *graphWave) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]graphTask)(w))
	}
	var wave struct{ Tasks []graphTask }
	err := json.Unmarshal(data, &wave)
	*w = wave.Tasks
	return err
}

// graphTask names a task by a string, a number or {"id": ...}.
type graphTask string

func (t *graphTask) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		var task struct{ ID json.RawMessage }
		if err := json.Unmarshal(data, &task); err != nil {
			return err
		}
		data = task.ID
	}
	*t = graphTask(strings.Trim(string(data), `"`))
	return nil
}

// readGraph reads the first fenced {"waves": [...]} that is in no task's description.
func (p *Plan) readGraph() {
	doc := p.doc
	if !strings.Contains(doc.Text, `"waves"`) {
		return
	}
	for i, l := range doc.Lines {
		if t := p.owner(i); l.Kind != markdown.FenceLine || t != nil && (l.Indent > 0 || t.Heading) {
			continue
		}
		text := strings.TrimSpace(doc.FenceText(i))
		if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"waves"`) {
			continue
		}
		var graph struct{ Waves []graphWave }
		if err := json.Unmarshal([]byte(text), &graph); err != nil {
			p.report(i+1, CodeUnreadableGraph, "",
				`cannot read the graph of waves, so it is ignored: write it as {"waves": [{"tasks": ["1.1"]}]}`)
			return
		}
		p.applyGraph(i+1, graph.Waves)
		return
	}
}

// applyGraph gives every task its wave.
func (p *Plan) applyGraph(line int, waves []graphWave) {
	// A task lists the previous wave as its dependencies only if that wave has at most this many tasks.
	const maxShown = 64
	r := resolver{Plan: p}
	var before []ID
	for n, wave := range waves {
		var ids []ID
		for _, name := range wave {
			id, _, _ := strings.Cut(strings.TrimPrefix(string(name), "Task "), " ")
			t := r.lookup(strings.TrimRight(id, ".*:"))
			if t == nil {
				p.report(line, CodeUnreadableGraph, string(name), fmt.Sprintf(
					"the graph of waves names %s, which is not in the plan: correct or remove it", Quote(string(name))))
				continue
			}
			if t.InGraph {
				continue
			}
			t.Wave = n + 1
			t.InGraph = true
			p.HasWaveGraph = true
			ids = append(ids, t.ID)
			if len(t.DependsOn) == 0 && len(before) <= maxShown {
				t.DependsOn = before[:len(before):len(before)]
			}
		}
		if len(ids) > 0 {
			before = ids
		}
	}
	p.placeLeftOut()
}

// placeLeftOut assigns a wave to each task that the graph does not name. Children take their parent's wave and run in
// order. Any other task follows all the tasks before it.
func (p *Plan) placeLeftOut() {
	latest := 0
	inherits := make([]bool, len(p.Tasks))
	for i, t := range p.Tasks {
		if i > 0 && t.PhaseIndex != p.Tasks[i-1].PhaseIndex {
			latest = 0
		}
		switch up := t.Parent; {
		case t.InGraph:
			inherits[i] = true
		case up != nil && inherits[up.Index]:
			t.Wave = up.Wave
			t.InGraph = up.InGraph && up.Children[0] == t
			inherits[i] = true
		default:
			t.Wave = latest
		}
		if !t.isParent && !t.Optional {
			latest = max(latest, t.Wave)
		}
	}
}
