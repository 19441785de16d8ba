package hooks

import (
	"strings"
	"testing"
)

func TestFilterNarrowsOnlyOnASettingThatItCanRecognise(t *testing.T) {
	for _, c := range []struct{ name, config, patterns, want string }{
		{"as init writes it", "# Plans\nplans = [\"specs/*/tasks.md\"]\n", "specs/*/tasks.md", ":(literal)specs"},
		{
			"CRLF and a comment", "plans=[\"a/b/*\", \"a/b/c.md\",] # ours\r\n", "a/b/*/tasks.md a/b/c.md",
			":(literal)a/b",
		},
		{"braces", `plans = ["docs/{a,b}/*.md", "x/y.md"]`, "docs/{a,b}/*.md x/y.md", ":(literal)docs :(literal)x"},
		{"a plan at the root", `plans = ["specs/*", "TODO.md"]`, "specs/*/tasks.md TODO.md", ""},
		{"anywhere", `plans = ["**/tasks.md"]`, "**/tasks.md", ""},
		{"several lines", "plans = [\"a/*\",\n]\n", "a/*/tasks.md", ""},
		{"commented out", `# plans = ["specs/*"]`, "specs/*/tasks.md", ""},
		{"the defaults of a broken file", "plans = [\"mine/*\"]\n[", "specs/*/tasks.md", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			folders := foldersOf(plansSetting([]byte(c.config)), strings.Fields(c.patterns))
			if got := strings.Join(folders, " "); got != c.want {
				t.Errorf("watches %q, want %q", got, c.want)
			}
		})
	}
}
