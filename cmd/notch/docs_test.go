package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The manual stays short enough to read. The generated reference is for looking things up.
func TestManualIsShort(t *testing.T) {
	const mostWords = 20_000
	words := 0
	for name, p := range pagesLike(t, "docs/*.md") {
		if name != "docs/reference.md" {
			words += p.words
		}
	}
	if words > mostWords {
		t.Errorf("the manual has %d words, and may have %d", words, mostWords)
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := pagesLike(t, "*.md", "docs/*.md")
	_, table, _ := strings.Cut(pages["README.md"].prose, "| Page | Topic |")
	for name := range pages {
		if name != "README.md" && !strings.Contains(table, "]("+name+")") {
			t.Errorf("the README's table lacks %s", name)
		}
	}
}

// Each name that a program or a user's file may rely on is on its page.
func TestPagesNameEveryKeyAndCode(t *testing.T) {
	for _, c := range []struct{ pattern, files, pages string }{
		{`(?m)^[A-Z]\w* (\w+)`, "testdata/json.txt", "docs/formats.md"},
		{`(?m)^code (\w+)`, "testdata/json.txt", "docs/formats.md docs/plans.md"},
		{`json:"(\w+)`, "state/internal/flow/**/*.go", "docs/formats.md"},
		{`toml:"(\w+)`, "state/internal/{flow,deliverable}/**/*.go", "docs/workflows.md"},
		{`bind\("(\w+)"`, "state/internal/config/schema.go", "docs/configuration.md"},
	} {
		var spans strings.Builder
		for _, p := range pagesLike(t, strings.Fields(c.pages)...) {
			spans.WriteString(strings.Join(regexp.MustCompile("`[^`\n]+`").FindAllString(p.prose, -1), ""))
			for _, s := range p.samples {
				spans.WriteString(s.code)
			}
		}
		named := regexp.MustCompile(`\w+`).FindAllString(spans.String(), -1)
		pattern, found := regexp.MustCompile(c.pattern), 0
		for _, name := range sourcesLike(t, c.files) {
			source, err := os.ReadFile(filepath.Join(root, name))
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range pattern.FindAllStringSubmatch(string(source), -1) {
				if found++; !slices.Contains(named, match[1]) {
					t.Errorf("%s has %s, which is not in %s", name, match[1], c.pages)
				}
			}
		}
		if found == 0 {
			t.Errorf("nothing in %s is like %s", c.files, c.pattern)
		}
	}
}

func TestLinksResolve(t *testing.T) {
	link, span := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile("`[^`\n]*`")
	pages := pagesLike(t, "*.md", "docs/*.md", "testdata/*/README.md")
	for name, p := range pages {
		for _, match := range link.FindAllStringSubmatch(span.ReplaceAllString(p.prose, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			}
		}
	}
}
