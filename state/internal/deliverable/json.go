package deliverable

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/markdown"
)

// object is a JSON object under folded keys.
type object map[string]json.RawMessage

// Fold returns the letters and digits of a text, in lower case. So task_id, taskId and "Task ID" are one name.
func Fold(name string) string { return strings.Join(words(name), "") }

func requireJSON(data []byte) error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
		return err
	}
	if markdown.StartsFence(string(bytes.TrimSpace(data))) {
		return errors.New("the JSON is inside a Markdown fence; the file must hold it alone")
	}
	line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
	return fmt.Errorf("line %d is not valid JSON: %w", line, syntax)
}

func parseObject(data []byte) (object, error) {
	if err := requireJSON(data); err != nil {
		return nil, err
	}
	o := asObject(data)
	if o == nil {
		return nil, errors.New("it must be a JSON object")
	}
	return o, nil
}

// asObject returns nil for any other value.
func asObject(raw json.RawMessage) object {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil || members == nil {
		return nil
	}
	o := object{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		o[Fold(key)] = members[key]
	}
	return o
}

// get returns the first of the members that is neither absent, null nor a blank string.
func (o object) get(keys ...string) json.RawMessage {
	for _, key := range keys {
		raw := o[Fold(key)]
		if raw != nil && string(raw) != "null" && (raw[0] != '"' || text(raw) != "") {
			return raw
		}
	}
	return nil
}

// text returns a string or a number as text, and "" for any other value.
func text(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) == nil {
		return strings.TrimSpace(s)
	}
	var n json.Number
	_ = json.Unmarshal(raw, &n)
	return n.String()
}

// texts reads one value or a list of them. From an object it takes the first of the keys.
func texts(raw json.RawMessage, keys ...string) []string {
	// Each level is decoded anew, so a bound on depth keeps this linear.
	const deepest = 8
	return textsWithin(deepest, raw, keys)
}

func textsWithin(depth int, raw json.RawMessage, keys []string) []string {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	var all []string
	for _, item := range items {
		if o := asObject(item); o != nil {
			if inner := o.get(keys...); inner != nil && depth > 0 {
				all = append(all, textsWithin(depth-1, inner, keys)...)
			}
		} else if s := text(item); s != "" {
			all = append(all, s)
		}
	}
	return all
}

// saysNothing reports whether a value has no words, or only a placeholder, a number or a truth value.
func saysNothing(raw json.RawMessage) bool {
	isText := strings.ContainsRune(string(raw), '"')
	return !isText || isPlaceholder(words(string(raw)))
}

// isEmpty reports whether a value is absent, or a list or an object with nothing in it.
func isEmpty(raw json.RawMessage) bool {
	return len(bytes.Trim(raw, "[]{} \t\r\n")) == 0
}
