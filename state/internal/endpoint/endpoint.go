// Package endpoint reads the GET endpoints that a design defines in its headings and tables.
package endpoint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/state/internal/markdown"
)

// Endpoint is a path that answers GET.
type Endpoint struct {
	// Path is as the design writes it, with its parameters.
	Path string
	// Protected is true where the design says that it needs authentication.
	Protected bool
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const (
	pathText = `(/(?:[\w\-./:{}<>?=&%~]|\[\w+\])*)`
	authText = `auth(?:n|entication|orization|orisation)?`
)

var (
	// request allows a list of methods, and the marks of a table or of emphasis before the path.
	request   = pattern(`\bGET\b(?:[ ,/]+(?:POST|PUT|PATCH|DELETE|HEAD)\b)*[\s|*:\]` + "`]+" + pathText)
	pathCell  = pattern(`^` + pathText + `$`)
	getCell   = pattern(`^(?:[A-Z]+[ ,/]+)*(?:GET|Get|get)(?:[ ,/]+[A-Z]+)*$`)
	parameter = pattern(`\{[^/}]*\}|<[^/>]*>|\[\w+\]|\B:\w+`)

	authColumn = pattern(`(?i)\b` + authText + `\b|\b(?:authenticated|protected|access|security)\b|認証|认证`)
	noAuthCell = pattern(`(?i)^(?:$|(?:no|none|not|false|public|anonymous|anyone|optional|open|n/a)\b|` +
		`[-–—✗✘×❌]|不要|なし|否|无)`)
	saysOpen = pattern(`(?i)\b(?:no|without|(?:not|never) (?:requires?|needs?)(?: any)?) ` + authText +
		`\b(?:[^,]{0,30}\b401)?|` +
		`\b` + authText + `(?: required)?(?: is)?[\s*:|]+(?:no|none|not|false|public|optional)\b|` +
		`\bnot protected\b|認証[\sは*:：|]*(?:不要|なし)`)
	saysProtected = pattern(`(?i)\b(?:requires?|needs?) (?:\w+ ){0,3}(?:` + authText + `|token|login|jwt)\b|` +
		`\b` + authText + `(?: is)?[\s*:|]+(?:required|yes|true|bearer|jwt|token|session|api key)\b|` +
		`\b(?:protected|authenticated|bearer|401)\b|認証[\sが*:：|]*(?:必要|必須|要)|要認証`)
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
	r := reader{index: map[string]int{}}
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
}

func (r *reader) add(path string, protected bool) {
	e := Endpoint{Path: strings.TrimRight(path, ".:?")}
	i, known := r.index[e.Example()]
	if !known {
		i = len(r.found)
		r.index[e.Example()] = i
		r.found = append(r.found, e)
	}
	r.found[i].Protected = r.found[i].Protected || protected
}

func (r *reader) heading(level int, title string) {
	r.header = nil
	if match := request().FindStringSubmatch(title); match != nil {
		r.section, r.level = match[1], level
	} else if level <= r.level {
		r.section = ""
	}
	r.describe(title)
}

// describe takes a line of the section that the reader is in.
func (r *reader) describe(text string) {
	if r.section != "" {
		r.add(r.section, isProtected(text))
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
	case column >= 0 && column < len(cells):
		r.add(path, !noAuthCell().MatchString(cells[column]))
	default:
		r.add(path, isProtected(line))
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

// isProtected reads one line, less its path. "Without authentication it gives 401" says that it is.
func isProtected(text string) bool {
	text = request().ReplaceAllString(text, "")
	if open := saysOpen().FindString(text); open != "" {
		return strings.HasSuffix(open, "401")
	}
	return saysProtected().MatchString(text)
}
