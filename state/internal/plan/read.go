package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
)

// maxBoxes bounds the tasks, steps and other checkboxes of a plan together.
const maxBoxes = 10 * MaxTasks

// The largest plan that Parse reads.
const (
	MaxBytes = limit.Text
	MaxTasks = 100_000
)

// ReadError says why a file cannot be read as a plan at all.
type ReadError struct {
	Line    int // 0 when the fault is the whole file's
	Problem string
	Fix     string
}

func (e *ReadError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

// Parse reads a plan. It fails, with a *ReadError, only for a file that is
// over a limit or is not text; every other fault is a diagnostic.
func Parse(src []byte) (*Plan, error) { return Common.Parse(src) }

// Parse reads a plan that is written in the dialect.
func (d Dialect) Parse(src []byte) (*Plan, error) {
	doc, err := decode(src)
	if err != nil {
		return nil, err
	}
	p := &Plan{Dialect: d, doc: doc, reported: map[Code]int{}}
	p.readFrontMatter()
	p.hideCode()
	p.checkConflicts()
	if err := p.outline(item.All(doc, maxBoxes)); err != nil {
		return nil, err
	}
	p.readFields()
	p.readDependencies()
	p.readGraph()
	p.sortTasks()
	p.checkTasks()
	p.checkEncoding()
	slices.SortStableFunc(p.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return p, nil
}

// readFrontMatter sets aside YAML between two "---" lines at the top of the file.
func (p *Plan) readFrontMatter() {
	doc := p.doc
	if len(doc.Lines) < 3 || doc.Body(0) != "---" || doc.Kind(1) != markdown.TextLine ||
		!strings.Contains(doc.Line(1), ":") {
		return
	}
	for end := 1; end < len(doc.Lines); end++ {
		if doc.Body(end) == "---" {
			p.FrontMatter = doc.Join(1, end, 0)
			doc.SetKind(0, end+1, markdown.CodeLine)
			return
		}
		if _, ok := item.Read(doc, end); ok {
			return
		}
	}
}

func (p *Plan) hideCode() {
	fences, comments := p.doc.HideCode(&item.Numbering{Doc: p.doc})
	for _, i := range fences {
		p.report(i+1, CodeUnclosedFence, p.doc.Body(i),
			"this code fence is never closed, so code may be read as tasks: add the closing fence")
	}
	for _, i := range comments {
		p.report(i+1, CodeUnclosedComment, p.doc.Body(i),
			`this comment is never closed, so it hides nothing: add "-->"`)
	}
}

// TooLarge returns why a plan that is over MaxBytes cannot be read.
func TooLarge() *ReadError {
	return overLimit(0, fmt.Sprintf("the plan is larger than the limit of %d MiB", MaxBytes>>20))
}

func overLimit(line int, problem string) *ReadError {
	return &ReadError{Line: line, Problem: problem, Fix: "split it into several plans"}
}

// decode returns the text of a plan file, or a *ReadError.
func decode(src []byte) (*markdown.Document, error) {
	if len(src) > MaxBytes {
		return nil, TooLarge()
	}
	doc, ok := markdown.Decode(src)
	if !ok {
		return nil, &ReadError{Problem: "the plan is damaged UTF-16", Fix: "save it as UTF-8"}
	}
	if before, _, found := strings.Cut(doc.Text, "\x00"); found {
		return nil, &ReadError{
			Line:    1 + strings.Count(before, "\n"),
			Problem: "the plan holds a NUL byte, so it is binary, or UTF-16 without a byte order mark",
			Fix:     "save it as UTF-8 text",
		}
	}
	return doc, nil
}

// readFields finds every task's metadata, and reads the part that ordering needs.
func (p *Plan) readFields() {
	doc := p.doc
	var spare slicePool[field.Field]
	for i := 0; i < len(doc.Lines); i++ {
		t := p.owner(i)
		switch kind := doc.Kind(i); {
		case t == nil:
		case i == t.Line-1:
			t.fields = spare.take(1)
			t.readTitleFields()
			t.Title = typeset.Decode(t.Title)
		case kind == markdown.TextLine || kind == markdown.BulletLine:
			line := doc.Line(i)
			if !field.HasColon(line) {
				continue
			}
			text, _ := markdown.CutBullet(strings.TrimSpace(line))
			if h, ok := field.ReadHead(text); ok && h.Key != field.OtherKey && h.Key != field.StatusKey {
				t.fields, i = field.Read(doc, t.fields, i, h)
			}
		case kind == markdown.BoxLine && field.HasColon(doc.Line(i)):
			h, _ := field.ReadHead(item.Text(doc, i))
			if h.Key == field.VerifyKey || h.Key == field.RunKey && t.Heading {
				t.fields, _ = field.Read(doc, t.fields, i, h)
			}
		}
	}
	for _, t := range p.Tasks {
		p.readMark(t)
		t.readFiles()
		p.readVerify(t)
	}
}

// readTitleFields moves metadata in emphasis from the title to the fields.
func (t *Task) readTitleFields() {
	if at, h := field.NextHead(t.Title); at > 0 && h.Mark == "_" {
		t.Title = strings.TrimSpace(t.Title[:at])
		t.fields = field.Append(t.fields, t.Line-1, h, h.Rest)
	}
}

func (t *Task) readFiles() {
	var seen map[string]bool
	for _, f := range t.fields {
		if f.Key != field.FilesKey {
			continue
		}
		if seen == nil {
			seen = map[string]bool{}
		}
		for entry := range strings.Lines(f.Value) {
			for _, file := range field.FilesIn(entry) {
				if !seen[file] {
					seen[file] = true
					t.Files = append(t.Files, file)
				}
			}
		}
	}
}
