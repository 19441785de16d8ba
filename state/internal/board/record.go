// Package board handles the records of a plan's discovery board: creating one, reading those that anyone wrote, and
// deciding which have been replaced by later ones. It opens no file.
package board

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// Record is one JSON object of a board. Any of its fields may be empty.
type Record struct {
	// Line counts from 1.
	Line   int
	Type   Type
	Worker string
	// Task is the task that was being worked on, where notch knew it.
	Task string
	// Vouched says that notch wrote the record itself, from results that it observed.
	Vouched bool
	// Replaced says that a later record has the same type and key.
	Replaced bool

	raw, stamp string
	// data is "" for a record whose facts are top-level fields.
	data string
}

// Parse reads a valid JSON object. The record's strings share its memory.
func Parse(line int, raw string) Record {
	r := Record{Line: line, raw: raw}
	gjson.Parse(raw).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "ts", "timestamp":
			r.stamp = cmp.Or(r.stamp, value.String())
		case "worker":
			r.Worker = value.String()
		case "task":
			r.Task = value.String()
		case "type":
			r.Type = Type(value.String())
		case "vouched":
			r.Vouched = value.Type == gjson.True
		case "data":
			r.data = value.Raw
		}
		return true
	})
	return r
}

// JSON returns the record as it was written, on one line.
func (r Record) JSON() string { return r.raw }

// Time returns when the record says that it was written.
func (r Record) Time() (time.Time, bool) { return parseStamp(r.stamp) }

// By reports whether the worker or the task of that name wrote the record.
func (r Record) By(name string) bool {
	return name != "" && (strings.EqualFold(r.Worker, name) || strings.EqualFold(r.Task, name))
}

// String returns all that the record says as one line of prose, without control characters.
func (r Record) String() string {
	var b strings.Builder
	b.WriteString("[" + cmp.Or(string(r.Type), "no type") + "]")
	if r.Worker != "" {
		b.WriteString(" " + r.Worker)
	}
	if r.Vouched {
		b.WriteString(" (from notch)")
	}
	separator := ": "
	gjson.Parse(r.raw).ForEach(func(name, value gjson.Result) bool {
		switch {
		case isEnvelope(name.Str):
			return true
		case name.Str == "data":
			b.WriteString(separator)
		default:
			b.WriteString(separator + name.Str + "=")
		}
		flatten(&b, value, 0)
		separator = "; "
		return true
	})
	return strings.Join(strings.FieldsFunc(b.String(), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// isEnvelope reports whether a field tells of the record itself, and not of what was found.
func isEnvelope(name string) bool {
	return slices.Contains([]string{"ts", "timestamp", "worker", "task", "type", "vouched", "id"}, name)
}

// Facts yields what the record says, as names and their texts.
func (r Record) Facts() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		more := true
		tell := func(name, value gjson.Result) bool {
			var text strings.Builder
			for i, item := range value.Array() {
				if i > 0 {
					text.WriteString(" · ")
				}
				flatten(&text, item, 0)
			}
			more = yield(name.Str, text.String())
			return more
		}
		gjson.Parse(r.raw).ForEach(func(name, value gjson.Result) bool {
			if name.Str == "data" && value.IsObject() {
				value.ForEach(tell)
			} else if !isEnvelope(name.Str) {
				tell(name, value)
			}
			return more
		})
	}
}

// flatten writes a value without JSON's quotes and escapes. Deep values stay as they are, which keeps it linear.
func flatten(b *strings.Builder, value gjson.Result, depth int) {
	const deepest = 4
	if value.Type != gjson.JSON || depth == deepest {
		b.WriteString(cmp.Or(value.Str, value.Raw))
		return
	}
	isObject := value.IsObject()
	open, between, end := value.Raw[:1], ", ", "]"
	if isObject && depth == 0 {
		open, between, end = "", "; ", ""
	} else if isObject {
		end = "}"
	}
	b.WriteString(open)
	separator := ""
	value.ForEach(func(name, member gjson.Result) bool {
		b.WriteString(separator)
		if isObject {
			b.WriteString(name.Str + "=")
		}
		flatten(b, member, depth+1)
		separator = between
		return true
	})
	b.WriteString(end)
}

// files returns the paths that the record is about.
func (r Record) files() []string {
	var files []string
	for _, name := range []string{"file", "path", "files", "files_modified", "relevant_files"} {
		for _, value := range r.field(name).Array() {
			// A line or a symbol may follow the path.
			if file, _, _ := strings.Cut(value.Str, ":"); file != "" {
				files = append(files, strings.TrimPrefix(file, "./"))
			}
		}
	}
	return files
}

func (r Record) field(name string) gjson.Result { return gjson.Get(cmp.Or(r.data, r.raw), name) }
