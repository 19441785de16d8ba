package view

import (
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/query"
)

// primeBytes bounds all that Prime and Print write, since a host adds it to every new context.
const primeBytes = 1200

const guide = `notch moves this repository's plan forward. ` +
	`Each reply ends in "Next:" or "Fix:" and a command: run that.
- notch next says what to do. notch start ID claims a task and names the folder to work in.
- notch brief ID is the prompt for its stage. notch verify ID runs the checks.
- notch done ID lands it, unless its last review or report has.
- Other work that you find is a new task: notch add TITLE.
- Never tick a box, edit a journal or skip git's hooks. A review is for a fresh agent.
- If stuck, notch block ID --reason R. On exit 4, ask a person. ` +
	"Only a person runs approve, waive, resolve, reset, adopt and done --manual.\n"

// Primed is the result of `prime`.
type Primed struct {
	*query.PrimeResult
	Guide string `json:"guide"`
}

// WithGuide adds the guide to where things stand.
func WithGuide(p *query.PrimeResult) *Primed { return &Primed{PrimeResult: p, Guide: guide} }

// Prime shows the guide, and as much of the state as fits. It takes the notes out of the reply.
func Prime(t *Text, p *Primed) {
	const cut = "… `notch next` shows more.\n"
	var progress, end Text
	if p.Plan != "" {
		progress.Line("Plan %s (workflow %s): %d of %d done.",
			prose.Clip(p.Plan, 60), prose.Clip(p.Workflow, 30), p.Done, p.Total)
	}
	if len(p.Others) > 0 {
		progress.Line("Also open, with --plan: %s", prose.Clip(prose.List(p.Others, 3), 80))
	}
	Next(&progress, &p.NextResult)
	progress.notes(p.Notes)
	p.Notes = nil
	var last strings.Builder
	end.Print(&last, &p.Reply)

	t.b.WriteString(p.Guide)
	for line := range strings.Lines(progress.b.String()) {
		if t.b.Len()+len(line)+len(cut)+last.Len() > primeBytes {
			t.b.WriteString(cut)
			return
		}
		t.b.WriteString(line)
	}
}
