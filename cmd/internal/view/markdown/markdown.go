// Package markdown owns the views in GitHub's Markdown: the board, and a pull request's summary.
package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/query"
)

// document collects blocks. Whatever it is given as a string is text, and is escaped.
type document struct{ strings.Builder }

// escape returns text that opens no markup, no HTML and no table cell, and mentions nobody.
// It must not begin a line, where a digit or a dash could open a list.
func escape(text string) string {
	words := strings.Split(typeset.OneLine(phrase.Line(prose.Clip(text, 400))), " ")
	for i, word := range words {
		words[i] = escapeWord(word)
	}
	return strings.Join(words, " ")
}

func escapeWord(word string) string {
	if address := typeset.Cell(word); strings.Contains(address, "`") && !strings.Contains(word, "`") {
		return address
	}
	var b strings.Builder
	runes := []rune(word)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case (r == '@' || r == '#') && inWord(i+1):
			// GitHub finds mentions and references after it has read the escapes,
			// so only an invisible joiner stops it.
			b.WriteString(`\` + string(r) + "&#8288;")
		case strings.ContainsRune("\\`*[]|~$#", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// code returns text as a code span. It is not safe in a table's cell.
func code(text string) string { return typeset.Code(phrase.Line(text)) }

// String returns the document, laid out.
func (d *document) String() string { return typeset.Page(d.Builder.String()) }

func (d *document) block(markdown string) {
	if d.Len() > 0 {
		d.WriteByte('\n')
	}
	d.WriteString(markdown + "\n")
}

func (d *document) heading(level int, text string) {
	d.block(strings.Repeat("#", level) + " " + escape(text))
}

// table adds the first rows, without the columns that are empty in all of them.
func (d *document) table(titles []string, rows [][]string, most int) {
	if len(rows) == 0 {
		return
	}
	shown := rows[:min(len(rows), most)]
	used := make([]bool, len(titles))
	for _, row := range shown {
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	line := func(cells []string) string {
		text := "|"
		for i, cell := range cells {
			if used[i] {
				text += " " + escape(cell) + " |"
			}
		}
		return text
	}
	head := line(titles)
	lines := []string{head, strings.Repeat("|---", strings.Count(head, "|")-1) + "|"}
	for _, row := range shown {
		lines = append(lines, line(row))
	}
	d.block(strings.Join(lines, "\n"))
	if len(rows) > most {
		d.block(fmt.Sprintf("… and %d more.", len(rows)-most))
	}
}

// progress opens a document with a plan's name, its counts, its phases and, if it is broken, its diagnostics.
func (d *document) progress(level int, p query.PlanProgress) {
	d.heading(level, phrase.Join(": ", p.Name, phrase.Subtitle(p)))
	d.block(escape(phrase.Progress(p)) + ".")
	var rows [][]string
	for _, g := range p.Groups {
		const cells = 10
		full := cells * g.Counts.Done / max(g.Counts.Total, 1)
		bar := strings.Repeat("█", full) + strings.Repeat("░", cells-full)
		rows = append(rows, []string{phrase.Group(g.Name), fmt.Sprintf("%d/%d", g.Counts.Done, g.Counts.Total), bar})
	}
	d.table([]string{"Phase", "Done", "Progress"}, rows, 30)
	if phrase.Broken(p) {
		d.diagnostics(level+1, p, 10)
	}
}

// warnings adds the diagnostics that progress left out, so that they do not come before the work.
func (d *document) warnings(level int, p query.PlanProgress) {
	if !phrase.Broken(p) {
		d.diagnostics(level, p, 3)
	}
}

func (d *document) diagnostics(level int, p query.PlanProgress, most int) {
	var rows [][]string
	for _, diagnostic := range phrase.ErrorsFirst(p.Diagnostics) {
		where := fmt.Sprintf("%s:%d", diagnostic.File, diagnostic.Line)
		rows = append(rows, []string{where, string(diagnostic.Severity), diagnostic.Message})
	}
	d.section(level, "Diagnostics", []string{"Where", "Severity", "Problem"}, rows, most)
}

// section adds a table under a heading, unless it has no rows.
func (d *document) section(level int, title string, titles []string, rows [][]string, most int) {
	if len(rows) > 0 {
		d.heading(level, fmt.Sprintf("%s (%d)", title, len(rows)))
		d.table(titles, rows, most)
	}
}

// number is empty for 0.
func number(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}
