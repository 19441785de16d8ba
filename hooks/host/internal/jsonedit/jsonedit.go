// Package jsonedit owns adding to and taking from a JSON file that is somebody else's.
// Every other byte stays as it was, and taking out what was added gives the file back.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// Document is a JSON text. Its methods take RFC 6901 pointers.
type Document struct {
	text string
	root hujson.Value
}

// Parse reads strict JSON, or with comments allowed, JSON that has them.
func Parse(text string, comments bool) (*Document, error) {
	d := &Document{}
	if err := d.set(text); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	for value := range d.root.All() {
		names := map[string]bool{}
		items := itemsOf(value)
		for _, i := range items {
			if !i.isMember() {
				continue
			}
			if names[i.name()] {
				return nil, d.at(i.first, fmt.Sprintf("the key %q is there twice", i.name()))
			}
			names[i.name()] = true
		}
		if len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
			return nil, d.at(items[len(items)-1].value, "a comma follows the last item")
		}
	}
	if !comments && !d.root.IsStandard() {
		return nil, errors.New("it has a comment")
	}
	return d, nil
}

func (d *Document) at(value *hujson.Value, problem string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(d.text[:value.EndOffset], "\n"), problem)
}

func (d *Document) set(text string) error {
	root, err := hujson.Parse([]byte(text))
	if err == nil {
		d.text, d.root = text, root
	}
	return err
}

func (d *Document) String() string { return d.text }

// Kind is a value's type, as the first byte of its grammar.
type Kind = hujson.Kind

// The kinds that hold other values, and that of a value which is not there.
const (
	Missing Kind = 0
	Object  Kind = '{'
	Array   Kind = '['
)

// Kind returns the type of a value.
func (d *Document) Kind(pointer string) Kind {
	if value := d.root.Find(pointer); value != nil {
		return value.Value.Kind()
	}
	return Missing
}

// Text returns a string's content or any other literal's spelling. Of anything else it is empty.
func (d *Document) Text(pointer string) string {
	if value := d.root.Find(pointer); value != nil {
		if literal, ok := value.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// Items returns a pointer to each thing that an object or an array holds.
func (d *Document) Items(pointer string) []string {
	var pointers []string
	for n, i := range itemsOf(d.root.Find(pointer)) {
		step := strconv.Itoa(n)
		if i.isMember() {
			step = strings.NewReplacer("~", "~0", "/", "~1").Replace(i.name())
		}
		pointers = append(pointers, pointer+"/"+step)
	}
	return pointers
}

// Bare reports whether the value is an object or an array that holds nothing, not even a comment.
func (d *Document) Bare(pointer string) bool {
	value, kind := d.root.Find(pointer), d.Kind(pointer)
	return (kind == Object || kind == Array) && strings.Trim(d.text[value.StartOffset+1:value.EndOffset-1], space) == ""
}

// Append adds a value to the end of an array, or under a key to the end of an object, in the file's own layout.
func (d *Document) Append(pointer, key string, value json.RawMessage) error {
	container := d.root.Find(pointer)
	onOneLine := !strings.Contains(d.text[container.StartOffset:container.EndOffset], "\n")
	if container.Value.Kind() == Array && onOneLine && bytes.HasPrefix(value, []byte(`"`)) {
		return d.appendInLine(container, string(value))
	}
	newline, unit := "\n", "  "
	if strings.Contains(d.text, "\r\n") {
		newline = "\r\n"
	}
	if top := itemsOf(&d.root); len(top) > 0 {
		unit = cmp.Or(d.indentAt(top[0].first.StartOffset), unit)
	}
	outer := d.indentAt(container.StartOffset)
	var added bytes.Buffer
	added.WriteString("\n" + outer + unit)
	if container.Value.Kind() == Object {
		added.WriteString(string(hujson.String(key)) + ": ")
	}
	if err := json.Indent(&added, value, outer+unit, unit); err != nil {
		return err
	}
	closing := container.EndOffset - 1
	before := strings.TrimRight(d.text[:closing], space)
	after := d.text[len(before):]
	if items := itemsOf(container); len(items) > 0 {
		end := items[len(items)-1].value.EndOffset
		before = before[:end] + "," + before[end:]
	} else if len(before) == closing {
		added.WriteString("\n" + outer)
	}
	return d.set(before + strings.ReplaceAll(added.String(), "\n", newline) + after)
}

// appendInLine keeps a list of texts on its one line, as formatters do.
func (d *Document) appendInLine(list *hujson.Value, text string) error {
	at := list.StartOffset + 1
	if items := itemsOf(list); len(items) > 0 {
		at = items[len(items)-1].value.EndOffset
		text = ", " + text
	}
	return d.set(d.text[:at] + text + d.text[at:])
}

// indentAt returns the indentation of the line that holds the offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Delete takes a value that is there out of its object or array, with its comma. Comments around it stay.
func (d *Document) Delete(pointer string) error {
	target, items := d.root.Find(pointer), itemsOf(d.root.Find(Parent(pointer)))
	for n, i := range items {
		if i.value != target {
			continue
		}
		before, after := d.text[:i.first.StartOffset], d.text[target.EndOffset:]
		if n < len(items)-1 {
			after = after[:len(target.AfterExtra)] + after[len(target.AfterExtra)+1:]
		} else if n > 0 {
			comma := items[n-1].value.EndOffset + len(items[n-1].value.AfterExtra)
			before = before[:comma] + before[comma+1:]
		}
		// A line comment needs a line end after it.
		if i.first.BeforeExtra.IsStandard() || strings.IndexAny(after, "\r\n") == 0 {
			before = strings.TrimRight(before, space)
		}
		return d.set(before + after)
	}
	return fmt.Errorf("there is no %s", pointer)
}

// Parent returns the pointer to what holds a value.
func Parent(pointer string) string { return pointer[:max(strings.LastIndexByte(pointer, '/'), 0)] }

// item is a member or an element. first is a member's name, or the element itself.
type item struct{ first, value *hujson.Value }

func (i item) isMember() bool { return i.first != i.value }

func (i item) name() string {
	literal, _ := i.first.Value.(hujson.Literal)
	return literal.String()
}

func itemsOf(container *hujson.Value) []item {
	if container == nil {
		return nil
	}
	var items []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		for n := range c.Members {
			items = append(items, item{&c.Members[n].Name, &c.Members[n].Value})
		}
	case *hujson.Array:
		for n := range c.Elements {
			items = append(items, item{&c.Elements[n], &c.Elements[n]})
		}
	}
	return items
}
