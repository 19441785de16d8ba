package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
)

// Digest identifies what a task asks for: its own lines, less its ID, its marks, its spacing, its comments, what a
// Markdown formatter changes, and the IDs by which it refers to other tasks.
//
// Journals hold these digests. Any change to how one is made would turn every tick stale.
func (t *Task) Digest() string {
	text := BareTitle(t.Title) + "\n" + t.bareBody()
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

var dependsAside = regexp.MustCompile(`(?i)\(depends on [^()]*\)`)

// BareTitle returns a title without what Digest ignores.
func BareTitle(title string) string {
	title, _ = item.WithoutToolTags(title)
	if strings.Contains(title, "(") {
		title = dependsAside.ReplaceAllString(title, "")
	}
	return bareProse(title)
}

// bareBody returns all that the task says after its title.
func (t *Task) bareBody() string {
	var body strings.Builder
	var prose strings.Builder // a formatter may wrap it anew, so its lines are read together
	endProse := func() {
		body.WriteString(bareProse(withoutReferences(prose.String())))
		prose.Reset()
	}
	order := orderFields{fields: t.fields}
	for _, f := range t.fields {
		if f.Line == t.Line-1 && !namesTasks(f.Key) {
			prose.WriteString(f.Value + " ")
		}
	}
	for i := t.Line; i <= t.lastLine; i++ {
		kind := t.doc.Lines[i].Kind
		switch {
		case int(t.doc.Lines[i].Owner) != t.Index+1, t.status != nil && t.status.line == i:
		case kind == markdown.CodeLine:
			endProse()
			writeWithout(&body, t.doc.Line(i), codeSigns)
		case kind > markdown.BlankLine && kind < markdown.RuleLine && !isTableRule(t.doc.Body(i)):
			text := strings.TrimLeft(markdown.WithoutComments(item.Text(t.doc, i)), "> ")
			prose.WriteString(order.cut(i, text) + " ")
		}
	}
	endProse()
	return body.String()
}

func namesTasks(key field.Key) bool {
	return key == field.ContextKey || field.Field{Key: key}.NamesDependencies()
}

// orderFields takes out of a task's lines the fields that name other tasks, since a renumbering rewrites them.
type orderFields struct {
	fields []field.Field // those that begin on a line still to come
	// rest is the part of such a field's value that is still to come on the following lines.
	rest string
}

// cut returns the text of a line without such fields. It takes the lines in order.
func (o *orderFields) cut(line int, text string) string {
	if rest, continues := strings.CutPrefix(o.rest, bareProse(text)); o.rest != "" && continues {
		o.rest = rest
		return ""
	}
	o.rest = ""
	var last field.Field
	for ; len(o.fields) > 0 && o.fields[0].Line <= line; o.fields = o.fields[1:] {
		if o.fields[0].Line == line && namesTasks(o.fields[0].Key) {
			last = o.fields[0]
		}
	}
	if last.Key == field.OtherKey {
		return text
	}
	var kept strings.Builder
	for text != "" {
		head, _ := field.ReadHead(text)
		end, _ := field.NextHead(head.Rest)
		value := head.Rest
		if end >= 0 {
			value = head.Rest[:end]
		}
		after := head.Rest[len(value):]
		if namesTasks(head.Key) {
			o.rest = strings.TrimPrefix(bareProse(last.Value), bareProse(value))
		} else {
			kept.WriteString(text[:len(text)-len(after)])
		}
		text = after
	}
	return kept.String()
}

// withoutReferences drops the IDs from "task 2.1" and "T012".
func withoutReferences(text string) string {
	var kept strings.Builder
	kept.Grow(len(text))
	afterTask := false
	for word := range strings.FieldsSeq(text) {
		core := strings.Trim(word, `*_\()[],.:;`)
		number, lettered := strings.CutPrefix(core, "T")
		isID := number != "" && strings.Trim(number, lex.Digits+".") == "" && (afterTask || lettered && len(number) > 2)
		if isID {
			word = strings.Replace(word, core, "#", 1)
		}
		kept.WriteString(word)
		kept.WriteByte(' ')
		afterTask = strings.EqualFold(core, "task") || strings.EqualFold(core, "tasks") ||
			afterTask && (isID || core == "and")
	}
	return kept.String()
}

// bareProse drops spaces, and outside code spans the signs of emphasis, escapes and autolinks.
func bareProse(text string) string {
	var bare strings.Builder
	bare.Grow(len(text))
	for text != "" {
		words, _, _ := strings.Cut(text, "`")
		writeWithout(&bare, withoutAutolinks(words), `*_\`)
		text = text[len(words):]
		span := markdown.SkipCode(text)
		writeWithout(&bare, text[:span], "`")
		text = text[span:]
	}
	return bare.String()
}

var autolink = regexp.MustCompile(`<(https?://[^\s<>]+|[^\s<>@]+@[^\s<>]+)>`)

func withoutAutolinks(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return autolink.ReplaceAllString(text, "$1")
}

// codeSigns are the characters that a formatter may add to or remove from a line of fenced code, plus those of the
// closing fence.
const codeSigns = "`~'\";,()"

// writeWithout writes the text without its spaces and those signs.
func writeWithout(to *strings.Builder, text, signs string) {
	for _, r := range text {
		if 'a' <= r && r <= 'z' || !unicode.IsSpace(r) && !strings.ContainsRune(signs, r) {
			to.WriteRune(r)
		}
	}
}

func isTableRule(text string) bool {
	return strings.Contains(text, "|") && strings.Trim(text, "|-: \t") == ""
}
