package results

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/internal/git"
)

// cutMark replaces the part of a test's name that does not occur in the source.
const cutMark = "…"

// maxWord bounds what is remembered of one word of the source.
const maxWord = 256

// Stabilize cuts each test's name and package before the first word that does not occur in the source, and ends it with
// "…". Generated names can contain secrets and temporary paths; what is left is safe to commit, and is the same in the
// next run. tree is the one that the tests ran on. Tests whose names become equal all stay in the list.
func (r *Run) Stabilize(ctx context.Context, trees git.Trees, tree git.OID) error {
	source := newPhrases(r.generatedNames())
	// Most names are written out in their own files, which spares reading the rest.
	for _, paths := range [][]string{r.files(), nil} {
		if source.missing == 0 {
			break
		}
		if err := trees.WriteText(ctx, tree, paths, source); err != nil {
			return fmt.Errorf("look for the tests' names in the source: %w", err)
		}
	}
	r.Redact(source.cut)
	return nil
}

// Redact replaces each name that may have been generated at run time with what edit makes of it. Those are the names
// of tests, and packages that are a report's suite titles. Earlier copies of r do not change.
func (r *Run) Redact(edit func(name string) string) {
	r.Tests = slices.Clone(r.Tests)
	r.Broken = slices.Clone(r.Broken)
	r.Unfinished = slices.Clone(r.Unfinished)
	for _, name := range r.generatedNames() {
		*name = edit(*name)
	}
}

// generatedNames returns the fields that Redact edits.
func (r *Run) generatedNames() []*string {
	var names []*string
	addPackage := func(u *Unit) {
		if u.mayHaveGeneratedPackage() {
			names = append(names, &u.Package)
		}
	}
	for i := range r.Tests {
		names = append(names, &r.Tests[i].Name)
		addPackage(&r.Tests[i].Unit)
	}
	for i := range r.Broken {
		addPackage(&r.Broken[i])
	}
	for i := range r.Unfinished {
		addPackage(&r.Unfinished[i])
	}
	return names
}

// mayHaveGeneratedPackage is false for the runners that take a package's name from the project's layout.
func (u Unit) mayHaveGeneratedPackage() bool {
	return u.Package != "" && u.Runner != Go && u.Runner != Cargo && u.Runner != Nextest
}

// files returns the tests' files, or nil if they are too many for a command line.
func (r *Run) files() []string {
	const most = 500
	var files []string
	for _, test := range r.Tests {
		if test.File != "" && !slices.Contains(files, test.File) {
			files = append(files, test.File)
		}
		if len(files) > most {
			return nil
		}
	}
	return files
}

// phrases finds which parts of some names a text holds, in one pass. A phrase is a word with the word before it, or
// alone where it opens a level of the name. What lies between words is ignored, since runners and quoting rewrite it.
type phrases struct {
	held    map[string]bool
	missing int
	// text is the previous word, a space, and the word so far, which begins at start.
	text  []byte
	start int
}

func newPhrases(names []*string) *phrases {
	p := &phrases{held: map[string]bool{}}
	for _, name := range names {
		for _, part := range partsOf(*name) {
			p.held[part.phrase] = false
		}
	}
	p.missing = len(p.held)
	return p
}

func (p *phrases) Write(text []byte) (int, error) {
	for _, b := range text {
		switch {
		case isWordByte(b) && len(p.text)-p.start < maxWord:
			p.text = append(p.text, b)
		case !isWordByte(b) && len(p.text) > p.start:
			p.see(p.text)
			p.see(p.text[p.start:])
			p.text = append(append(p.text[:0], p.text[p.start:]...), ' ')
			p.start = len(p.text)
		}
	}
	return len(text), nil
}

func (p *phrases) see(phrase []byte) {
	if held, wanted := p.held[string(phrase)]; wanted && !held {
		p.held[string(phrase)] = true
		p.missing--
	}
}

func (p *phrases) cut(name string) string {
	for _, part := range partsOf(name) {
		if !p.held[part.phrase] {
			return name[:part.at] + cutMark
		}
	}
	return name
}

// A part is a word of a name: its phrase, and where the name is cut if the source lacks that.
type part struct {
	phrase string
	at     int
}

func partsOf(name string) []part {
	name = strings.TrimSuffix(name, cutMark)
	var parts []part
	previous := ""
	for end := 0; end < len(name); {
		start := end
		for start < len(name) && !isWordByte(name[start]) {
			start++
		}
		gap := name[end:start]
		end = start
		for end < len(name) && isWordByte(name[end]) {
			end++
		}
		word := name[start:end]
		switch {
		case word == "":
		case previous == "" || strings.ContainsAny(gap, "/>:.[(#="):
			parts = append(parts, part{word, start})
		default:
			parts = append(parts, part{previous + " " + word, start})
		}
		previous = word
	}
	return parts
}

func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}
