package scaffold

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// The keys of a plan's front matter that notch writes.
const (
	WorkflowKey = "workflow"
	RequestKey  = "request"
)

// FrontMatter returns the opening of a plan, or "" if there is nothing to say.
// Each value is on one line, so that no line of a request can end the front matter.
func FrontMatter(workflow, request string) string {
	var lines string
	for _, pair := range [][2]string{{WorkflowKey, workflow}, {RequestKey, request}} {
		value := yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(pair[1], "\ufffd")}
		if pair[0] == RequestKey {
			value.Style = quotesFor(value.Value)
		}
		if text, err := yaml.Marshal(&value); err == nil && pair[1] != "" {
			lines += pair[0] + ": " + string(text)
		}
	}
	if lines == "" {
		return ""
	}
	return "---\n" + lines + "---\n\n"
}

// quotesFor chooses as prettier does: single quotes where they spare every escape.
func quotesFor(text string) yaml.Style {
	needsEscape := func(r rune) bool { return r == '\\' || r > '\uffff' || !unicode.IsPrint(r) }
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, needsEscape) {
		return yaml.SingleQuotedStyle
	}
	return yaml.DoubleQuotedStyle
}

// Value returns the text under a top-level key of front matter, or "". It decodes that key's
// lines alone, since people write the rest loosely; a value that is not YAML is taken as typed.
func Value(frontMatter, key string) string {
	var typed strings.Builder
	for line := range strings.Lines(frontMatter) {
		name, value, _ := strings.Cut(line, ":")
		if typed.Len() > 0 && strings.IndexFunc(line, unicode.IsSpace) != 0 {
			break
		}
		if typed.Len() > 0 {
			typed.WriteString(line)
		} else if strings.EqualFold(name, key) {
			typed.WriteString(" " + value)
		}
	}
	var decoded struct{ Value string }
	if typed.Len() == 0 || yaml.Unmarshal([]byte("value:"+typed.String()), &decoded) != nil {
		return strings.TrimSpace(typed.String())
	}
	return strings.TrimSpace(decoded.Value)
}
