// Package field reads the "Key: value" metadata under a task: its files, prompt, commands and other values.
package field

import (
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Key is a kind of metadata.
type Key uint8

// The keys. OtherKey is any that notch does not read.
const (
	OtherKey Key = iota
	FilesKey
	PurposeKey
	LeverageKey
	RequirementsKey
	DependsOnKey
	dependenciesKey // which some authors use for libraries
	DependsKey      // written only for what the order of the document does not show
	TestFocusKey
	TddSkipKey
	PhaseReviewKey
	PromptKey
	VerifyKey
	RunKey
	ExpectedKey
	ArchitectureKey
	RoleKey
	ContextKey
	ProducesKey
	ManualKey
	StatusKey
)

const longestKey = 32

// keyOf ignores the letter case, spaces and punctuation of a name.
func keyOf(name string) Key {
	letters := make([]byte, 0, longestKey)
	for i := range len(name) {
		if lex.IsAlnum(name[i]) {
			letters = append(letters, name[i]|0x20)
		}
	}
	switch string(letters) {
	case "file", "files", "filestocreate", "filestomodify", "filestocreatemodify", "filestochange",
		"newfile", "newfiles":
		return FilesKey
	case "purpose":
		return PurposeKey
	case "leverage":
		return LeverageKey
	case "requirements", "requirement":
		return RequirementsKey
	case "dependson":
		return DependsOnKey
	case "dependencies", "dependency":
		return dependenciesKey
	case "depends":
		return DependsKey
	case "testfocus":
		return TestFocusKey
	case "tddskip":
		return TddSkipKey
	case "phasereview":
		return PhaseReviewKey
	case "prompt":
		return PromptKey
	case "verify":
		return VerifyKey
	case "run":
		return RunKey
	case "expected", "expect", "expectedoutput", "expectedresult":
		return ExpectedKey
	case "architecture":
		return ArchitectureKey
	case "role":
		return RoleKey
	case "contextfrom":
		return ContextKey
	case "produces":
		return ProducesKey
	case "manual":
		return ManualKey
	case "status":
		return StatusKey
	default:
		return OtherKey
	}
}

// Head is the "Key:" that opens a field.
type Head struct {
	Key    Key
	Name   string
	Mark   string // the emphasis before the key
	closed bool   // the emphasis ends with the key, not with the value
	Rest   string // the end of the text, from the value on
}

// HasColon is a quick test for a line that may hold a key.
func HasColon(text string) bool {
	return strings.IndexByte(text, ':') >= 0 || strings.Contains(text, "：")
}

// ReadHead reads "Key:" in any emphasis at the start of text.
func ReadHead(text string) (Head, bool) {
	mark, text := lex.CutWhile(text, markdown.IsEmphasis)
	name, _ := lex.CutWhile(text[:min(len(text), longestKey)], func(c byte) bool {
		return lex.IsLetter(c) || c == ' ' || c == '(' || c == ')' || c == '-' || c == '/' || c == '_'
	})
	name = strings.TrimRight(name, "_")
	closing, rest := lex.CutWhile(text[len(name):], markdown.IsEmphasis)
	rest, ok := lex.CutWord(rest, ":", "：")
	if !ok || !lex.StartsWith(name, lex.IsLetter) {
		return Head{}, false
	}
	h := Head{Key: keyOf(name), Name: name, Mark: strings.TrimPrefix(mark, `\`), closed: closing != ""}
	if !h.closed && mark != "" {
		rest, h.closed = strings.CutPrefix(rest, mark)
	}
	h.Rest = lex.TrimLeft(rest)
	if h.Key == ManualKey && !IsTrue(h.Rest) {
		h.Key = OtherKey // as in "Manual: open the page and look"
	}
	return h, true
}

// IsTrue reads the value of a flag.
func IsTrue(value string) bool {
	return value != "" && lex.OpensWith(lex.SkipSymbols(value), "true", "yes")
}

// TrimValue removes the space and closing emphasis from the end of a value.
func (h Head) TrimValue(value string) string {
	value = strings.TrimSpace(value)
	if h.closed || h.Mark == "" {
		return value
	}
	for _, end := range [...]string{value, strings.TrimSuffix(value, ".")} {
		if inner, ok := strings.CutSuffix(end, h.Mark); ok {
			return strings.TrimSpace(strings.TrimSuffix(inner, `\`))
		}
	}
	return value
}

// Field is one piece of a task's metadata.
type Field struct {
	Key   Key
	Line  int    // the index of its first line
	Value string // a line for each item of a list under the key
}

// Read appends the fields that open on line at, and returns their last line.
func Read(doc *markdown.Document, fields []Field, at int, h Head) (all []Field, last int) {
	value := h.Rest
	last = at
	if h.Key == PromptKey {
		value, last = promptValue(doc, at, h)
	} else if h.Key != VerifyKey && h.Key != RunKey {
		value, last = readValue(doc, at, h)
	}
	return Append(fields, at, h, value), last
}

// Append appends a field, and any that follow it in value in emphasis of their own.
func Append(fields []Field, line int, h Head, value string) []Field {
	if h.Key != PromptKey {
		value = markdown.WithoutComments(value)
	}
	for h.Key != PromptKey {
		at, next := NextHead(value)
		if at < 0 {
			break
		}
		own := strings.TrimSuffix(strings.TrimRight(value[:at], " |,;·"), " /")
		fields = append(fields, Field{h.Key, line, h.TrimValue(own)})
		h = next
		value = next.Rest
	}
	return append(fields, Field{h.Key, line, h.TrimValue(value)})
}

// NextHead returns the first key in emphasis that follows a space in text, or -1.
func NextHead(text string) (int, Head) {
	if !strings.Contains(text, ":") {
		return -1, Head{}
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '`' {
			i += markdown.SkipCode(text[i:]) - 1
		} else if i > 0 && text[i-1] == ' ' && markdown.IsEmphasis(text[i]) {
			if h, ok := ReadHead(text[i:]); ok && lex.IsUpper(h.Name[0]) {
				return i, h
			}
		}
	}
	return -1, Head{}
}

// readValue returns the value that opens on line at, and its last line. It runs on
// over wrapped lines, and over the list under a key that has no value of its own.
func readValue(doc *markdown.Document, at int, h Head) (value string, last int) {
	listed := h.TrimValue(h.Rest) == ""
	var text strings.Builder
	last = at
	for {
		i := last + 1
		if listed {
			i = doc.NextNonBlank(last)
		}
		if !doc.SameOwner(i, at) {
			break
		}
		body, bulleted := markdown.CutBullet(doc.Body(i))
		next, keyed := ReadHead(body)
		// In a list of files, "Verify: `a.go`" is an entry of the list, and not a field.
		isFileEntry := h.Key == FilesKey && next.Key == VerifyKey && isFileToCheck(next.Rest)
		if keyed && next.Key != OtherKey && !isFileEntry {
			break
		}
		switch {
		case bulleted && listed && inListUnder(doc, i, at):
			text.WriteByte('\n')
		case !keyed && i == last+1 && continuesLine(doc, i, at, h):
			text.WriteByte(' ')
		default:
			return h.Rest + text.String(), last
		}
		text.WriteString(body)
		last = i
	}
	return h.Rest + text.String(), last
}

// inListUnder reports whether line i is an item of a list that the key on line at introduces.
func inListUnder(doc *markdown.Document, i, at int) bool {
	l := doc.Lines[i]
	key := doc.Lines[at]
	beside := l.Indent == key.Indent && key.Kind == markdown.TextLine
	return l.Kind == markdown.BulletLine && (l.Indent > key.Indent || beside)
}

// continuesLine reports whether line i continues the line before it, in the field of line at.
func continuesLine(doc *markdown.Document, i, at int, h Head) bool {
	if doc.Kind(i) != markdown.TextLine {
		return false
	}
	before := doc.Body(i - 1)
	unclosed := h.TrimValue(before) == before && h.TrimValue(doc.Body(i)) != doc.Body(i)
	return doc.Lines[i].Indent > doc.Lines[at].Indent || unclosed || strings.HasSuffix(before, ",")
}

// promptValue is readValue for a prompt, which may hold paragraphs, lists and code.
func promptValue(doc *markdown.Document, at int, h Head) (value string, last int) {
	last = at
	closed := func() bool { return h.TrimValue(doc.Body(last)) != doc.Body(last) }
	for i := doc.NextNonBlank(at); doc.SameOwner(i, at); i = doc.NextNonBlank(i) {
		l := doc.Lines[i]
		body, _ := markdown.CutBullet(doc.Body(i))
		next, _ := ReadHead(body)
		isField := next.Key != OtherKey && next.Key != RoleKey && (next.Mark != "" || l.Indent <= doc.Lines[at].Indent)
		inside := l.Indent > doc.Lines[at].Indent || l.Kind == markdown.TextLine && i == last+1
		if l.Kind != markdown.CodeLine && (isField || !inside || l.Kind == markdown.BoxLine || closed()) {
			break
		}
		last = i
	}
	if last == at {
		return h.Rest, at
	}
	return h.Rest + "\n" + doc.Join(at+1, last+1, int(doc.Lines[doc.NextNonBlank(at)].Indent)), last
}

// NamesDependencies reports whether the field lists what its task waits for.
func (f Field) NamesDependencies() bool {
	return f.Key == DependsOnKey || f.Key == dependenciesKey || f.Key == DependsKey
}

// SplitList returns the items of a list, less the backticks around each.
func SplitList(value string) []string {
	items := markdown.SplitQuoted(value)
	for i, item := range items {
		if code, rest, ok := markdown.CutCodeSpan(item); ok && rest == "" {
			items[i] = code
		}
	}
	return items
}
