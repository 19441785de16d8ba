package plan

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/markdown"
)

// maxOverview bounds one entry of an overview, in bytes.
const maxOverview = 1000

// Overview returns the Goal, the Architecture and the Tech Stack that stand before the first task, a line each.
// Each is a labelled paragraph, or the text under a heading.
func (p *Plan) Overview() []string {
	end := len(p.doc.Lines)
	if len(p.Tasks) > 0 {
		end = p.Tasks[0].Line - 1
	}
	var entries []string
	for i := range end {
		if label, text := p.overviewLabel(i); label != "" {
			text = strings.TrimSpace(text + " " + p.overviewText(i, end, text == ""))
			if text != "" {
				entries = append(entries, label+": "+clipOverview(text))
			}
		}
	}
	return entries
}

// overviewLabel returns the label that opens the line, if it is one of an overview, and the rest of the line.
func (p *Plan) overviewLabel(i int) (label, rest string) {
	if p.doc.Kind(i) >= markdown.FenceLine {
		return "", ""
	}
	label, rest, _ = strings.Cut(strings.Replace(p.doc.Body(i), "：", ":", 1), ":")
	label = strings.Trim(label, "#>-*_ \t")
	if !slices.Contains([]string{"goal", "goals", "architecture", "tech stack"}, strings.ToLower(label)) {
		return "", ""
	}
	return label, strings.TrimLeft(rest, "*_ \t")
}

// overviewText returns what follows a label's line: the rest of its paragraph, or else the next one.
func (p *Plan) overviewText(at, end int, next bool) string {
	var lines []string
	for i := at + 1; i < end; i++ {
		kind, body := p.doc.Kind(i), p.doc.Body(i)
		if kind == markdown.BlankLine && next && len(lines) == 0 {
			continue
		}
		label, _ := p.overviewLabel(i)
		if kind != markdown.TextLine && kind != markdown.BulletLine || label != "" || strings.HasPrefix(body, "**") {
			break
		}
		lines = append(lines, body)
	}
	return strings.Join(lines, " ")
}

func clipOverview(text string) string {
	if len(text) <= maxOverview {
		return text
	}
	return strings.ToValidUTF8(text[:maxOverview], "") + "…"
}
