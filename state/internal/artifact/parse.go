package artifact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"
)

// maxKey is how many characters of an unknown key are shown and compared.
const maxKey = 40

// Parse reads the value of "artifacts". Nothing, or null, is an empty Set. It
// takes keys in any letter case or snake_case, one value for a list, and a list
// for a string. An error starts with the path of the value at fault.
func Parse(raw []byte) (*Set, error) {
	set := &Set{}
	root := value{path: "artifacts", raw: bytes.TrimSpace(raw)}
	if len(root.raw) == 0 || string(root.raw) == "null" {
		return set, nil
	}
	if err := json.Unmarshal(root.raw, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("artifacts: %w", err)
	}
	kinds := set.kinds()
	keys := make([]string, len(kinds))
	for i, k := range kinds {
		keys[i] = k.key
	}
	if err := root.members("kind", keys, func(i int, v value) error { return kinds[i].read(v) }); err != nil {
		return nil, err
	}
	return set, nil
}

func (k kind) read(v value) error {
	if !v.is(list) && !v.is(object) {
		return v.wrongType("a list of objects")
	}
	return v.each(func(v value) error { return readItem(k.add(), v) })
}

func readItem(it item, v value) error {
	fields := it.fields()
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	if err := v.members("field", keys, func(i int, v value) error { return fields[i].read(v) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(fields, func(f field) bool { return f.value() != "" }) {
		return fmt.Errorf("%s: the item is empty; remove it, or give one of %s", v.path, strings.Join(keys, ", "))
	}
	return nil
}

func (f field) read(v value) error {
	switch {
	case f.flag != nil && !v.is(boolean):
		return v.wrongType("true or false")
	case f.flag != nil:
		return json.Unmarshal(v.raw, f.flag)
	case f.anyJSON && !v.is(text):
		var compact bytes.Buffer
		err := json.Compact(&compact, v.raw)
		*f.text = strings.ToValidUTF8(compact.String(), "\ufffd")
		return err
	}
	texts, err := v.texts()
	if f.list != nil {
		*f.list = texts
	} else {
		*f.text = strings.Join(texts, ", ")
	}
	return err
}

// A jsonType is a type's name as an error gives it.
type jsonType string

const (
	null    jsonType = "null"
	boolean jsonType = "a boolean"
	number  jsonType = "a number"
	text    jsonType = "a string"
	list    jsonType = "a list"
	object  jsonType = "an object"
)

// A value is valid JSON, with no space around it, and where it was found.
type value struct {
	path string
	raw  json.RawMessage
}

func (v value) jsonType() jsonType {
	switch v.raw[0] {
	case 'n':
		return null
	case 't', 'f':
		return boolean
	case '"':
		return text
	case '[':
		return list
	case '{':
		return object
	default:
		return number
	}
}

func (v value) is(t jsonType) bool { return v.jsonType() == t }

func (v value) wrongType(want string) error {
	return fmt.Errorf("%s: expected %s, not %s", v.path, want, v.jsonType())
}

// each visits the elements of a list, or else the value itself.
func (v value) each(visit func(value) error) error {
	if !v.is(list) {
		return visit(v)
	}
	for i, element := range gjson.ParseBytes(v.raw).Array() {
		if err := visit(value{fmt.Sprintf("%s[%d]", v.path, i), []byte(element.Raw)}); err != nil {
			return err
		}
	}
	return nil
}

// texts reads a string or a list of them, and leaves out the blank ones.
func (v value) texts() ([]string, error) {
	var texts []string
	err := v.each(func(v value) error {
		var s string
		if !v.is(text) || json.Unmarshal(v.raw, &s) != nil {
			return v.wrongType(string(text))
		}
		s = strings.TrimSpace(s)
		if s != "" {
			texts = append(texts, s)
		}
		return nil
	})
	return texts, err
}

// members visits an object's members that are not null, in order, each with the index of its key.
func (v value) members(noun string, keys []string, visit func(int, value) error) error {
	if !v.is(object) {
		return v.wrongType(string(object))
	}
	seen := make([]bool, len(keys))
	for key, raw := range gjson.ParseBytes(v.raw).ForEach {
		folded := fold(key.Str)
		i := slices.IndexFunc(keys, func(known string) bool { return fold(known) == folded })
		if i < 0 {
			return unknown(v.path, noun, key.Str, keys)
		}
		member := value{v.path + "." + keys[i], []byte(raw.Raw)}
		if seen[i] {
			return fmt.Errorf("%s: given twice", member.path)
		}
		seen[i] = true
		if member.is(null) {
			continue
		}
		if err := visit(i, member); err != nil {
			return err
		}
	}
	return nil
}

// fold makes the spellings of a key equal.
func fold(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

func unknown(path, noun, key string, keys []string) error {
	key = fmt.Sprintf("%.*s", maxKey, key)
	distance := func(known string) int {
		// A part of a name, such as "api", is nearer to it than to a short name with other letters.
		if strings.Contains(fold(known), fold(key)) {
			return 0
		}
		return levenshtein.ComputeDistance(fold(key), fold(known))
	}
	nearest := slices.MinFunc(keys, func(a, b string) int { return distance(a) - distance(b) })
	quoted := fmt.Sprintf("%q", key)
	return fmt.Errorf("%s.%s: unknown %s; did you mean %q? The %ss are %s",
		path, quoted[1:len(quoted)-1], noun, nearest, noun, strings.Join(keys, ", "))
}
