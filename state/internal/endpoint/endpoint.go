// Package endpoint reads the GET endpoints that a design defines in its headings and tables.
package endpoint

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/state/internal/markdown"
)

// Endpoint is a path that answers GET.
type Endpoint struct {
	// Path is as the design writes it, with its parameters.
	Path   string
	Access Access
}

// Access is what a design says about a request without credentials. If it gives two answers, the greater constant wins.
type Access int

// The answers.
const (
	Unsaid Access = iota
	// Unsure means that a rule elsewhere in the design, or one with exceptions, may apply to the endpoint.
	Unsure
	Open
	Protected
)

const (
	pathText = `(/(?:[\w\-./:{}<>?=&%~]|\[\w+\])*)`
	authText = `auth(?:n|entication|orization|orisation)?`
)

var (
	// request allows a list of methods, and the marks of a table or of emphasis before the path.
	request   = lazy.Regexp(`\bGET\b(?:[ ,/]+(?:POST|PUT|PATCH|DELETE|HEAD)\b)*[\s|*:\]` + "`]+" + pathText)
	pathCell  = lazy.Regexp(`^` + pathText + `$`)
	getCell   = lazy.Regexp(`^(?:[A-Z]+[ ,/]+)*(?:GET|Get|get)(?:[ ,/]+[A-Z]+)*$`)
	parameter = lazy.Regexp(`\{[^/}]*\}|<[^/>]*>|\[\w+\]|\B:\w+`)

	authColumn = lazy.Regexp(`(?i)\b` + authText + `\b|\b(?:authenticated|protected|access|security)\b|認証|认证`)
	noAuthCell = lazy.Regexp(`(?i)^(?:$|(?:no|none|not|false|public|anonymous|anyone|optional|open|n/a)\b|` +
		`[-–—✗✘×❌]|不要|なし|否|无)`)
	saysOpen = lazy.Regexp(`(?i)\b(?:no|without|(?:not|never) (?:requires?|needs?)(?: any)?) ` + authText +
		`\b(?:[^,]{0,30}\b401)?|` +
		`\b` + authText + `(?: required)?(?: is)?[\s*:|]+(?:no|none|not|false|public|optional)\b|` +
		`\bnot protected\b|認証[\sは*:：|]*(?:不要|なし)`)
	saysProtected = lazy.Regexp(`(?i)\b(?:requires?|needs?) (?:\w+ ){0,3}(?:` + authText + `|token|login|jwt)\b|` +
		`\b` + authText + `(?: is)?[\s*:|]+(?:required|yes|true|bearer|jwt|token|session|api key)\b|` +
		`\b(?:protected|authenticated|bearer|401)\b|認証[\sが*:：|]*(?:必要|必須|要)|要認証`)
	saysPublic = lazy.Regexp(`(?i)\bpublic\b`)
	ofMany     = lazy.Regexp(`(?i)\b(?:endpoints|routes|requests|apis)\b|` +
		`\b(?:every|each) (?:endpoint|route|request)\b|` +
		`すべて|全て`)
	ofAll      = lazy.Regexp(`(?i)\b(?:all|every|each|these|following)\b|すべて|全て`)
	excepts    = lazy.Regexp(`(?i)\b(?:except|unless|but|other|apart|only|under|write|admin)\b|/|以外|除`)
	healthPath = lazy.Regexp(`^(?:/api)?/healthz?$`)
)

// Example returns the path with 1 for each parameter.
func (e Endpoint) Example() string { return parameter().ReplaceAllString(e.Path, "1") }

// Matches reports whether a request for that path goes to the endpoint.
func (e Endpoint) Matches(path string) bool {
	own, _, _ := strings.Cut(e.Path, "?")
	path, _, _ = strings.Cut(path, "?")
	return slices.EqualFunc(strings.Split(own, "/"), strings.Split(path, "/"), func(a, b string) bool {
		return a == b || parameter().MatchString(a)
	})
}

// In returns the endpoints of a design, each once. One is protected if any of its definitions says so.
func In(design string) []Endpoint {
	doc := markdown.New(markdown.WithoutFrontMatter(strings.ReplaceAll(design, "\r\n", "\n")))
	doc.HideCode(nil)
	r := reader{index: map[string]int{}, inGuarded: map[int]bool{}}
	for i := range doc.Lines {
		body := doc.Body(i)
		level, title := markdown.CutHeading(body)
		switch {
		case doc.Kind(i) >= markdown.FenceLine:
		case level > 0:
			r.heading(level, title)
		case strings.Contains(body, "|"):
			r.row(body)
		default:
			r.header = nil
			r.describe(body)
		}
	}
	for i, e := range r.found {
		switch {
		case e.Access != Unsaid:
		case r.inGuarded[i]:
			r.found[i].Access = Protected
		case r.hasRule:
			r.found[i].Access = Unsure
		}
	}
	return r.found
}

// reader goes through a design line by line.
type reader struct {
	found []Endpoint
	index map[string]int // by Example
	// section is the path of the endpoint whose heading, at that level, the reader is under.
	section string
	level   int
	header  []string
	// depth is the level of the last heading, and guarded that of the section whose endpoints are all protected, or 0.
	depth, guarded int
	// hasRule is true once the design has asked for authentication of several endpoints at once.
	hasRule bool
	// inGuarded holds the places in found of those that lie in such a section.
	inGuarded map[int]bool
}

func (r *reader) add(path string, access Access) {
	e := Endpoint{Path: strings.TrimRight(path, ".:?")}
	i, known := r.index[e.Example()]
	if !known {
		i = len(r.found)
		r.index[e.Example()] = i
		r.found = append(r.found, e)
	}
	r.found[i].Access = max(r.found[i].Access, access)
	if r.guarded > 0 && !healthPath().MatchString(e.Path) {
		r.inGuarded[i] = true
	}
}

func (r *reader) heading(level int, title string) {
	r.header = nil
	r.depth = level
	if level <= r.guarded {
		r.guarded = 0
	}
	if match := request().FindStringSubmatch(title); match != nil {
		r.section, r.level = match[1], level
	} else if level <= r.level {
		r.section = ""
	}
	namesGroup := ofMany().MatchString(title) || !strings.Contains(title, " ")
	if r.section == "" && namesGroup && accessOf(title) == Protected {
		r.rule(!excepts().MatchString(title))
	}
	r.describe(title)
}

// describe takes a line of the section that the reader is in.
func (r *reader) describe(text string) {
	switch {
	case r.section != "":
		r.add(r.section, accessOf(text))
	case ofMany().MatchString(text) && accessOf(text) == Protected:
		r.rule(ofAll().MatchString(text) && !excepts().MatchString(text))
	}
}

// rule takes a statement that endpoints need authentication. One with no exception covers the rest of its section.
func (r *reader) rule(isWhole bool) {
	r.hasRule = true
	if isWhole && r.guarded == 0 {
		r.guarded = r.depth
	}
}

func (r *reader) row(line string) {
	cells := strings.Split(strings.Trim(line, "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " \t*`")
	}
	path := pathOfRow(line, cells)
	column := slices.IndexFunc(r.header, authColumn().MatchString)
	switch {
	case path == "":
		r.describe(line)
	case column < 0 || column >= len(cells):
		r.add(path, accessOf(line))
	case noAuthCell().MatchString(cells[column]):
		r.add(path, Open)
	default:
		r.add(path, Protected)
	}
	if r.header == nil {
		r.header = cells
	}
}

// pathOfRow takes the method and the path from one cell, or from two in any order.
func pathOfRow(line string, cells []string) string {
	at := slices.IndexFunc(cells, pathCell().MatchString)
	if at >= 0 && slices.ContainsFunc(cells, getCell().MatchString) {
		return cells[at]
	}
	if match := request().FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

// accessOf reads one line, less its path. "Without authentication it gives 401" says that it is protected.
func accessOf(text string) Access {
	text = request().ReplaceAllString(text, "")
	switch open := saysOpen().FindString(text); {
	case strings.HasSuffix(open, "401"), open == "" && saysProtected().MatchString(text):
		return Protected
	case open != "", saysPublic().MatchString(text):
		return Open
	}
	return Unsaid
}
