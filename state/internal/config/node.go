package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
)

type file struct {
	text string
	meta toml.MetaData
}

// A node is a value that is not decoded yet. Decoding one key at a time lets an
// override change only the keys that it has, and lets every error name its line.
type node struct {
	file  *file
	key   toml.Key
	value toml.Primitive
}

func (n node) name() string { return n.key[len(n.key)-1] }

// children returns the entries of a table, sorted by key.
func (n node) children() ([]node, error) {
	var table map[string]toml.Primitive
	// The decoder leaves the map nil, with no error, for a value that is no table.
	if err := n.file.meta.PrimitiveDecode(n.value, &table); err != nil || table == nil {
		return nil, n.errorf("must be a table").
			WithFix("write [%s] on a line of its own, with its keys below", spelled(n.key...))
	}
	children := make([]node, 0, len(table))
	for _, name := range slices.Sorted(maps.Keys(table)) {
		children = append(children, node{n.file, append(slices.Clip(n.key), name), table[name]})
	}
	return children, nil
}

// spelled writes a key for a fix, which may be pasted into a shell.
func spelled(key ...string) string {
	parts := make([]string, len(key))
	for i, part := range key {
		parts[i] = part
		if (toml.Key{part}).String() != part {
			parts[i] = `"` + shell.Prose(part) + `"`
		}
	}
	return strings.Join(parts, ".")
}

// child returns the entry of a table that has the given name.
func (n node) child(name string) (node, bool) {
	children, _ := n.children() // what is no table has no entries
	for _, child := range children {
		if child.name() == name {
			return child, true
		}
	}
	return node{}, false
}

// A field is a key that a table may have, and what to do with its value.
type field struct {
	name string
	read func(node) error
}

// bind returns a field that decodes its value into target.
func bind[T any](name string, target *T, decode func(node) (T, error)) field {
	return field{name, func(n node) (err error) {
		*target, err = decode(n)
		return err
	}}
}

// readTable hands each entry of a table to its field. An entry without one is an error.
func (n node) readTable(fields ...field) error {
	children, err := n.children()
	if err != nil {
		return err
	}
	for _, child := range children {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == child.name() })
		if i < 0 {
			return unknownKey(child, fields)
		}
		if err := fields[i].read(child); err != nil {
			return err
		}
	}
	return nil
}

// locator refuses every value, because the decoder tells a key's position only in an error.
type locator struct{}

func (*locator) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// line returns the line on which the value starts.
func (n node) line() int {
	found, _ := errors.AsType[toml.ParseError](n.file.meta.PrimitiveDecode(n.value, new(locator)))
	if found.Position.Line > 0 {
		return lineAt(n.file.text, found.Position.Start)
	}
	// A table that only dotted keys imply is where the first of them is.
	var table map[string]toml.Primitive
	_ = n.file.meta.PrimitiveDecode(n.value, &table) // what is no table has no entries
	first := 0
	for _, value := range table {
		line := node{file: n.file, value: value}.line()
		first = min(cmp.Or(first, line), line)
	}
	return max(first, 1)
}

func (n node) path() string { return printable(n.key.String()) }

// errorf returns an error at the node's line whose subject is the node's key.
func (n node) errorf(format string, args ...any) *fault.Error {
	return errorAt(n.line(), "%s %s", n.path(), fmt.Sprintf(format, args...))
}

// printable makes text from the file safe to show on one line of a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
