package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// page is one Markdown file of the manual.
type page struct {
	prose   string // its text less the code blocks
	words   int    // in the whole file
	anchors []string
	samples []sample
}

// sample is a code block. Its place is the anchor of its heading, with :N from the second block on.
type sample struct{ place, language, code string }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(name string) (page, error) {
	data, err := os.ReadFile(filepath.Join(root, name))
	p := page{words: len(strings.Fields(string(data)))}
	var open *sample
	anchor, count := "", 0
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		language, isFence := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "```")
		switch {
		case isFence && open != nil:
			p.samples, open = append(p.samples, *open), nil
		case isFence:
			open = &sample{place: anchor, language: language}
			if count++; count > 1 {
				open.place = fmt.Sprintf("%s:%d", anchor, count)
			}
		case open != nil:
			open.code += line
		case strings.HasPrefix(line, "#"):
			title := strings.ToLower(strings.TrimSpace(strings.TrimLeft(line, "#")))
			anchor, count = strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"), 0
			p.anchors = append(p.anchors, anchor)
		default:
			p.prose += line
		}
	}
	return p, err
}

// pagesLike reads the pages that match the patterns, by their paths from the root.
func pagesLike(t *testing.T, patterns ...string) map[string]page {
	pages := map[string]page{}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		for _, name := range names {
			p, err := readPage(name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = p
		}
	}
	return pages
}

// Commands in any block, and so the recipes for CI, are parsed by the tests of package cli.
func TestEverySampleIsInAScript(t *testing.T) {
	var scripts strings.Builder
	names, _ := filepath.Glob(filepath.Join(root, "testdata", "scripts", "*", "*.txtar"))
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		scripts.Write(text)
	}
	for name, p := range pagesLike(t, "README.md", "docs/*.md") {
		for _, s := range p.samples {
			use := "example " + name + " " + s.place + " "
			if slices.Contains([]string{"console", "json", "markdown", "toml", "yaml"}, s.language) && !strings.Contains(scripts.String(), use) {
				t.Errorf("no script has: %sFILE", use)
			}
		}
	}
}

// example writes a code block of the manual to a file.
func example(ts *testscript.TestScript, args []string) {
	name, place, file := args[0], args[1], args[2]
	p, err := readPage(name)
	ts.Check(err)
	i := slices.IndexFunc(p.samples, func(s sample) bool { return s.place == place })
	if i < 0 {
		ts.Fatalf("%s has no code block at %s", name, place)
	}
	writeLines(ts, []string{file, strings.TrimSuffix(p.samples[i].code, "\n")}, os.O_TRUNC)
}

// quoted requires that a transcript is stdout with parts left out. A command may be a part of a longer one.
func quoted(ts *testscript.TestScript, args []string) {
	rest := ts.ReadFile("stdout")
	for line := range strings.SplitSeq(ts.ReadFile(args[0]), "\n") {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			command, _, _ = strings.Cut(command, " #")
			line = "$ …" + strings.TrimSpace(command) + "…"
		} else if line == "" {
			continue
		}
		at := regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$").FindStringIndex(rest)
		if at == nil {
			ts.Fatalf("%s quotes %q, which is not in the rest of stdout", args[0], line)
		}
		rest = rest[at[1]:]
	}
}
