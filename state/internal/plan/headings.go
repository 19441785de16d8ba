package plan

import (
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// PhaseHeadings maps each phase's label to the text of the first heading that opens it.
func (p *Plan) PhaseHeadings() map[string]string {
	headings := map[string]string{}
	for i, l := range p.doc.Lines {
		if l.Kind != markdown.HeadingLine || p.owner(i) != nil {
			continue
		}
		level, text := markdown.CutHeading(p.doc.Body(i))
		if label := taskid.PhaseOf(level, text); label != "" && headings[label] == "" {
			headings[label] = markdown.TrimEmphasis(markdown.WithoutComments(text))
		}
	}
	return headings
}
