package markdown

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/notch/notch/cmd/internal/view/viewtest"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"Store a_b in go.mod (v1.2)":  "Store a_b in go.mod (v1.2)",
		"a|b \\| c":                   `a\|b \\\| c`,
		"<b>&amp;</b>":                "&lt;b&gt;&amp;amp;&lt;/b&gt;",
		"![x](y) _i_ *b* `c` ~s~ $m$": "!\\[x\\](y) \\_i\\_ \\*b\\* \\`c\\` \\~s\\~ \\$m\\$",
		"@team fixes #12":             `\@&#8288;team fixes \#&#8288;12`,
		"at https://example.com/a|b.": "at `https://example.com/a\\|b`.",
		"one\n# two\x1b":              "one \\# two\ufffd",
	} {
		if got := escape(text); got != want {
			t.Errorf("escape(%q) = %q, want %q", text, got, want)
		}
	}
}

// With its escapes and code spans taken out, a document must have the same markup whatever text it was given.
func TestUsersTextAddsNoMarkup(t *testing.T) {
	harmless := regexp.MustCompile("<!-- markdownlint-disable-file [a-z -]+ -->\n\n|" +
		"\\\\.|&#8288;|``.*``|`[^`\n]*`|[^\n|<>#*`\\[\\]\x1b]")
	for name, view := range map[string]func(string) string{
		"board":   func(text string) string { return Board(viewtest.Board(text), true, time.Now()) },
		"summary": func(text string) string { return Summary(viewtest.Export(text)) },
	} {
		got := harmless.ReplaceAllString(view(viewtest.Hostile), "")
		want := harmless.ReplaceAllString(view("x"), "")
		if got != want {
			t.Errorf("the markup of the %s is\n%s\nand should be\n%s", name, got, want)
		}
	}
}

func TestSummaryFitsAPullRequest(t *testing.T) {
	x := viewtest.Export(strings.Repeat("long ", 100))
	x.Tasks = slices.Repeat(x.Tasks, 200)
	text := Summary(x)
	if len(text) >= longest || !strings.Contains(text, "### Done (200)") || !strings.Contains(text, " more.") {
		t.Errorf("the summary has %d bytes, or does not say what it left out", len(text))
	}
}
