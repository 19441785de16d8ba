// Package submission owns reading what an agent hands in: a report, a review or a
// log, as JSON or as flags. It checks the shape; flow judges the content.
package submission

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/markdown"
)

// MaxBytes bounds one report.
const MaxBytes = ndjson.MaxRecord

// object is a JSON object under folded keys, and its path for messages.
type object struct {
	path   string
	fields map[string]json.RawMessage
}

// fold makes autoFixed, auto-fixed and "Auto fixed" one key.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// document reads the whole input, which may be absent.
func document(data []byte) (object, error) {
	if data == nil {
		return object{fields: map[string]json.RawMessage{}}, nil
	}
	if len(data) > MaxBytes {
		return object{}, errors.New("the input is over 1 MiB")
	}
	data, err := charset.Decode(data)
	if err != nil {
		return object{}, err
	}
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(data, new(json.RawMessage)); {
	case len(bytes.TrimSpace(data)) == 0:
		return object{}, errors.New("the input is empty")
	case markdown.StartsFence(string(bytes.TrimSpace(data))):
		return object{}, errors.New("line 1: the JSON is inside a Markdown fence; hand in the object alone")
	case errors.As(err, &syntax):
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return object{}, fmt.Errorf("line %d: it is not JSON: %w", line, err)
	}
	return objectOf(data, "")
}

// objectOf reads valid JSON. It refuses a key that is given twice: with two "findings", one would silently go unread.
func objectOf(raw json.RawMessage, path string) (object, error) {
	o := object{path: path, fields: map[string]json.RawMessage{}}
	parsed := gjson.ParseBytes(raw)
	if !parsed.IsObject() {
		return o, fmt.Errorf("%s must be a JSON object", strings.TrimSuffix(cmp.Or(path, "the input"), "."))
	}
	for key, value := range parsed.ForEach {
		if _, twice := o.fields[fold(key.Str)]; twice {
			return o, fmt.Errorf("%s%s is given twice", path, key.Str)
		}
		o.fields[fold(key.Str)] = []byte(value.Raw)
	}
	return o, nil
}

// firstKey returns the first, in sorted order, of the keys that were not taken. There must be one.
func (o object) firstKey() string { return slices.Min(slices.Collect(maps.Keys(o.fields))) }

// take removes a field and returns it. null counts as absent.
func (o object) take(key string) json.RawMessage {
	raw := o.fields[fold(key)]
	delete(o.fields, fold(key))
	if string(raw) == "null" {
		return nil
	}
	return raw
}

func (o object) text(key string) (string, error) {
	var text string
	if raw := o.take(key); raw != nil && json.Unmarshal(raw, &text) != nil {
		return "", fmt.Errorf("%s%s must be a string", o.path, key)
	}
	return strings.TrimSpace(text), nil
}

// textField is a key, and where its string goes.
type textField struct {
	key  string
	into *string
}

func (o object) readTexts(fields ...textField) error {
	for _, field := range fields {
		text, err := o.text(field.key)
		if err != nil {
			return err
		}
		*field.into = text
	}
	return nil
}

// scalar returns a string or a number as text. The empty key names no field.
func (o object) scalar(key string) string {
	if key == "" {
		return ""
	}
	raw := o.take(key)
	text := string(raw)
	_ = json.Unmarshal(raw, &text)
	return strings.TrimSpace(text)
}

func (o object) list(key string) ([]json.RawMessage, error) {
	var items []json.RawMessage
	if raw := o.take(key); raw != nil && string(raw) != `""` && json.Unmarshal(raw, &items) != nil {
		return nil, fmt.Errorf("%s%s must be a list", o.path, key)
	}
	return items, nil
}

func (o object) texts(key string) ([]string, error) {
	var texts []string
	if raw := o.take(key); raw != nil && string(raw) != `""` && json.Unmarshal(raw, &texts) != nil {
		return nil, fmt.Errorf("%s%s must be a list of strings", o.path, key)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), nil
}

// setting splits a NAME=VALUE flag, and finds the name among those known.
func setting(flag string, known []string) (name, value string, err error) {
	typed, value, found := strings.Cut(flag, "=")
	i := slices.IndexFunc(known, func(name string) bool { return fold(name) == fold(typed) })
	if !found || i < 0 {
		return "", "", fmt.Errorf("--set %s: it must be NAME=VALUE, with one of these names: %s",
			typed, strings.Join(known, ", "))
	}
	return known[i], strings.TrimSpace(value), nil
}
