package rubric

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func readYAML(d *draft, text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(joinSurrogates(text)), &document); err != nil {
		line := 1
		problem := strings.TrimPrefix(err.Error(), "yaml: ")
		if place, rest, ok := strings.Cut(problem, ": "); ok && strings.HasPrefix(place, "line ") {
			line, _ = strconv.Atoi(place[len("line "):])
			problem = rest
		}
		return errorAt(line, "it is not YAML or JSON: %.100s", oneLine(problem)).
			WithFix("correct it, indenting with spaces, or %s", writeAnItem)
	}
	if len(document.Content) == 0 {
		return nil
	}
	return d.readNode(document.Content[0])
}

// joinSurrogates writes out the characters that JSON escapes in two halves, which YAML refuses.
func joinSurrogates(text string) string {
	pairs := regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	return pairs.ReplaceAllStringFunc(text, func(pair string) (char string) {
		_ = json.Unmarshal([]byte(`"`+pair+`"`), &char) // the pattern admits valid escapes alone
		return char
	})
}

// readNode reads the rubric, or a list of its items. It follows no alias, so it cannot loop.
func (d *draft) readNode(n *yaml.Node) error {
	switch n.Kind {
	case yaml.SequenceNode:
		for _, entry := range n.Content {
			if err := d.readItem(entry); err != nil {
				return err
			}
		}
		return nil
	case yaml.MappingNode:
		return eachPair(n, d.readKey)
	default:
		return d.readItem(n)
	}
}

func (d *draft) readKey(key, value *yaml.Node) error {
	switch name := normalize(key.Value); {
	case (name == "rubric" || name == "items") && value.Tag == "!!null":
		return nil
	case name == "rubric" || name == "items":
		return d.readNode(value)
	case name == "rubrics":
		return d.readDefault(value)
	case isThreshold(name):
		return d.setThreshold(threshold{key.Line, name, scalar(value)})
	case isRemark(name):
		return nil
	}
	if it, ok := cutItem(key.Value); ok {
		it.line = key.Line
		it.criteria = scalar(value)
		d.items = append(d.items, it)
		return nil
	}
	return errorAt(key.Line, "unknown key %.40q", key.Value).
		WithFix("use items and pass_threshold_pct, or %s", writeAnItem)
}

// isRemark reports whether a key only describes the rubric.
func isRemark(key string) bool {
	return slices.Contains([]string{"name", "title", "description", "version"}, normalize(key))
}

// readDefault reads the one to use of several rubrics that have names.
func (d *draft) readDefault(rubrics *yaml.Node) error {
	for i := 0; rubrics.Kind == yaml.MappingNode && i+1 < len(rubrics.Content); i += 2 {
		if len(rubrics.Content) == 2 || normalize(rubrics.Content[i].Value) == "default" {
			return d.readNode(rubrics.Content[i+1])
		}
	}
	return errorAt(rubrics.Line, `none of the rubrics is called "default"`).WithFix("give that name to the one to use")
}

func (d *draft) readItem(n *yaml.Node) error {
	if n.Kind != yaml.MappingNode {
		it, ok := cutItem(scalar(n))
		if !ok {
			return errorAt(n.Line, "%.40q is not an item", scalar(n)).
				WithFix("%s, or as {id, label, max, criteria} under items", writeAnItem)
		}
		it.line = n.Line
		d.items = append(d.items, it)
		return nil
	}
	it := item{line: n.Line}
	fields := map[string]*string{
		"id": &it.id, "label": &it.label, "name": &it.label, "min": &it.min, "max": &it.max, "maxscore": &it.max,
		"criteria": &it.criteria, "description": &it.criteria,
	}
	err := eachPair(n, func(key, value *yaml.Node) error {
		field, known := fields[normalize(key.Value)]
		switch {
		case !known:
			return errorAt(key.Line, "an item has the unknown key %.40q", key.Value).
				WithFix("use id, label, max and criteria; inside {…}, put text with a comma in quotes")
		case *field != "":
			return errorAt(key.Line, "%q repeats what the item already has", key.Value).
				WithFix(`keep one, or start the next item with "- "`)
		}
		*field = scalar(value)
		return nil
	})
	d.items = append(d.items, it)
	return err
}

func eachPair(mapping *yaml.Node, read func(key, value *yaml.Node) error) error {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if err := read(mapping.Content[i], mapping.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
}

// scalar returns a value as text: "" for null, and the entries of a list joined.
func scalar(n *yaml.Node) string {
	if n.Alias != nil && n.Alias.Kind == yaml.ScalarNode {
		n = n.Alias
	}
	if n.Tag == "!!null" {
		return ""
	}
	if n.Content == nil {
		return n.Value
	}
	var text strings.Builder
	join(&text, n)
	return text.String()
}

func join(text *strings.Builder, n *yaml.Node) {
	if n.Content == nil {
		text.WriteString(n.Value)
	}
	for i, entry := range n.Content {
		if i > 0 && n.Kind == yaml.MappingNode {
			text.WriteString(": ")
		} else if i > 0 {
			text.WriteString("; ")
		}
		join(text, entry)
	}
}
