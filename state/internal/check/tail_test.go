package check

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func tailOf(pieces ...string) string {
	var t tail
	for _, piece := range pieces {
		t.write([]byte(piece))
	}
	return t.text()
}

func TestTail(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"nothing":     {"", ""},
		"blank ends":  {"\n\none\n\n\ttwo \r\n\n", "one\n\n\ttwo"},
		"colour":      {"\x1b[1;31mred\x1b[0m\x1b(B\n", "red"},
		"link, title": {"\x1b]0;title\a\x1b]8;;file:a\x1b\\a.go\x1b]8;;\x1b\\\n", "a.go"},
		"progress":    {"1%\r50%\rdone\r\n1%\x1b[2K\x1b[1Gend", "done\nend"},
		"binary":      {"a\x00\b\x7f\u009b\u202e\xffb\x1b", "a\uFFFDb"},
		"many lines": {
			strings.Repeat("old\n", 100_000) + strings.Repeat("new\n", 30), strings.Repeat("new\n", 29) + "new",
		},
		"one huge line": {strings.Repeat("é", 100_000) + "end", strings.Repeat("é", 1498) + "end"},
	} {
		if got := tailOf(c.output); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTailIsAlwaysShortAndPlain(t *testing.T) {
	piece := rapid.OneOf(
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{"\n", "\r", "\x1b", "\x1b[", "\x1b]", "\xc2", "\x9b", strings.Repeat("語\n", 40),
			strings.Repeat("語", 2000)}),
	)
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	rapid.Check(t, func(t *rapid.T) {
		got := tailOf(append(rapid.SliceOf(piece).Draw(t, "pieces"), "\nthe end\n")...)
		if len(got) > tailBytes || strings.Count(got, "\n") >= tailLines || !utf8.ValidString(got) ||
			strings.ContainsFunc(got, control) || !strings.HasSuffix(got, "the end") {
			t.Fatalf("got %q", got)
		}
	})
}
