package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestHideCode(t *testing.T) {
	for _, c := range []struct {
		name, text, visible string
		unclosed            []int
	}{
		{"backticks", "a\n```sh\nb\n```\nc", "a c", nil},
		{"tildes hold backticks", "~~~\n```\n~~~\nc", "c", nil},
		{"a longer fence holds a shorter", "````\n```\nb\n```\n````\nc", "c", nil},
		{"a fence with a language nests", "```md\n```sh\nb\n```\nb\n```\nc", "c", nil},
		{"in a list item", "- ```\n  b\n  ```\nc", "c", nil},
		{"a code span is no fence", "```a```\nc", "```a``` c", nil},
		{"a comment hides a fence", "<!--\n```\n-->\nc", "c", nil},
		{"never closed", "a\n```\nc", "a ``` c", []int{1}},
	} {
		doc := New(c.text)
		unclosed, _ := doc.HideCode(nil)
		var visible []string
		for i := range doc.Lines {
			if doc.Kind(i) < FenceLine {
				visible = append(visible, doc.Body(i))
			}
		}
		if got := strings.Join(visible, " "); got != c.visible || !slices.Equal(unclosed, c.unclosed) {
			t.Errorf("%s: %q is visible, and %v unclosed", c.name, got, unclosed)
		}
	}
}

func TestWithoutFrontMatter(t *testing.T) {
	for text, want := range map[string]string{
		"---\na: b\n---\nc": "c",
		"---\n---":          "",
		"---\nnever closed": "---\nnever closed",
		"c\n---\nd\n---\n":  "c\n---\nd\n---\n",
	} {
		if got := WithoutFrontMatter(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
