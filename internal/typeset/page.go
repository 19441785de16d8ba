package typeset

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Width is the line length that prettier and markdownlint expect.
const Width = 80

// blockKind says what a line of a page is part of.
type blockKind int

const (
	paragraph blockKind = iota
	heading
	list
	table
	fenced
)

type block struct {
	kind  blockKind
	lines []string
}

// Page lays out Markdown whose users' text has been through this package, with a blank line between blocks.
// Programs and people search a page by line, so a long line is never wrapped.
// A page that has one, or a heading that markdownlint objects to, turns off that rule alone, under its title.
func Page(draft string) string {
	blocks := blocksOf(draft)
	var texts []string
	for _, b := range blocks {
		if b.kind == table {
			b.lines = unpadded(b.lines)
		}
		texts = append(texts, strings.Join(b.lines, "\n"))
	}
	if rules := rulesToDisable(blocks, texts); len(rules) > 0 {
		texts = slices.Insert(texts, 1, disableComment(rules...))
	}
	return strings.Join(texts, "\n\n") + "\n"
}

// Appended returns the page with the draft laid out after it, in the page's line ends. No byte of the page changes.
func Appended(page, draft string) string {
	const title = "# Title\n"
	more := strings.TrimPrefix(Page(title+draft), title) + "\n" + disableComment("no-duplicate-heading") + "\n"
	if !strings.HasSuffix(page, "\n") {
		more = "\n" + more
	}
	if strings.Contains(page, "\r\n") {
		more = strings.ReplaceAll(more, "\n", "\r\n")
	}
	return page + more
}

// AllowLongLines turns off markdownlint's line-length rule under the title of a finished page, if it has a long line.
func AllowLongLines(page string) string {
	if !HasLongLine(page) {
		return page
	}
	title, rest, _ := strings.Cut(page, "\n")
	return title + "\n\n" + disableComment("line-length") + "\n" + rest
}

func disableComment(rules ...string) string {
	return "<!-- markdownlint-disable-file " + strings.Join(rules, " ") + " -->"
}

func blocksOf(draft string) []block {
	var blocks []block
	open, fence := false, ""
	for line := range strings.SplitSeq(draft, "\n") {
		line = strings.TrimRight(line, " ")
		kind := kindOf(line)
		switch {
		case fence != "":
			if line == fence {
				open, fence = false, ""
			}
		case line == "":
			// Two lists that only a blank line parts would be read as one loose list.
			open = open && blocks[len(blocks)-1].kind == list
			continue
		case !open || kind == heading || kind != blocks[len(blocks)-1].kind:
			blocks = append(blocks, block{kind: kind})
			open = true
			if kind == fenced {
				fence = line[:len(line)-len(strings.TrimLeft(line, "`"))]
			}
		}
		last := &blocks[len(blocks)-1]
		last.lines = append(last.lines, line)
	}
	return blocks
}

func kindOf(line string) blockKind {
	marker, _, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	switch {
	case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
		return fenced
	case strings.HasPrefix(line, "#"):
		return heading
	case strings.HasPrefix(line, "|"):
		return table
	case marker == "-", len(marker) > 1 && strings.TrimLeft(marker, "0123456789") == ".":
		return list
	}
	return paragraph
}

func rulesToDisable(blocks []block, texts []string) []string {
	var rules []string
	if slices.ContainsFunc(texts, HasLongLine) {
		rules = append(rules, "line-length")
	}
	if len(texts) > 0 && !strings.HasPrefix(texts[0], "# ") {
		rules = append(rules, "first-line-heading")
	}
	seen := map[string]bool{}
	for _, b := range blocks {
		title := strings.TrimLeft(b.lines[0], "# ")
		last, _ := utf8.DecodeLastRuneInString(title)
		switch {
		case b.kind == paragraph && strings.HasPrefix(title, "<details>"):
			rules = append(rules, "no-inline-html")
		case b.kind != heading:
			continue
		case seen[title]:
			rules = append(rules, "no-duplicate-heading")
		case strings.ContainsRune(".,;:!。，；：！", last):
			rules = append(rules, "no-trailing-punctuation")
		}
		seen[title] = true
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// HasLongLine reports whether markdownlint would find a line too long: one whose last word starts past the width.
func HasLongLine(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		start := strings.TrimSuffix(line, lastWord(line))
		if len(start) >= Width && len(utf16.Encode([]rune(start))) >= Width && !strings.Contains(line, LongLineExcuse) {
			return true
		}
	}
	return false
}

// Heading is Text for a heading, whose closing hashes would be dropped.
func Heading(text string) string {
	text = Text(text)
	if strings.HasSuffix(text, "#") {
		return text[:len(text)-1] + "&#35;"
	}
	return text
}
