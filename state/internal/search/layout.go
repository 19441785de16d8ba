package search

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/markdown"
)

const (
	// standardTitle opens the logs that notch writes.
	standardTitle = "# Implementation Log: Task "
	// maxSummary is in characters.
	maxSummary = 300
	// maxLabel is the length in bytes past which text before a colon is no field's name.
	maxLabel = 32
)

// A section is what the lines under a heading or a label hold.
type section int

const (
	inProse section = iota
	inSummary
	inFiles
	inBookkeeping
)

// sectionOf knows a heading or a field by its name.
func sectionOf(name string) section {
	name = strings.ToLower(strings.Trim(name, " *_:"))
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch name {
	case "summary", "概要", "摘要":
		return inSummary
	case "files", "file", "modified", "created":
		return inFiles
	case "statistics", "verification", "review process", "timestamp", "log id", "date", "author", "status",
		"declared but not changed":
		return inBookkeeping
	}
	if has("file", "ファイル", "文件") &&
		has("modif", "creat", "change", "add", "new", "touch", "updat", "変更", "作成", "修改", "新增") {
		return inFiles
	}
	return inProse
}

// A reader takes a log line by line.
type reader struct {
	log Log
	// section is the heading's section. listing says that a label has opened a list of files in it.
	section   section
	level     int // of the heading that set section
	listing   bool
	prose     string // the first line of prose
	listed    map[string]bool
	narrative strings.Builder
}

func parse(file, text string) Log {
	if strings.HasPrefix(text, standardTitle) {
		// Undo the escapes that notch writes, so that a search for Vec<T> finds it.
		text = typeset.Unescape(text)
	}
	r := reader{log: Log{File: file, text: text}, listed: map[string]bool{}}
	doc := markdown.New(markdown.WithoutFrontMatter(text))
	doc.HideCode(nil)
	for i, line := range doc.Lines {
		r.read(doc.Body(i), line.Kind)
	}
	r.log.Task = cmp.Or(r.log.Task, taskInName(path.Base(file)))
	r.log.Summary = clip(cmp.Or(r.log.Summary, r.prose), 0, maxSummary)
	r.log.narrative = r.narrative.String()
	return r.log
}

func (r *reader) read(line string, kind markdown.Kind) {
	level, title := markdown.CutHeading(line)
	switch {
	case markdown.StartsFence(line):
	case strings.Trim(line, "-=*_ ") == "", strings.HasPrefix(line, "_No "), strings.HasPrefix(line, "<!--"):
	case kind == markdown.CodeLine && r.section == inFiles:
		r.addFiles(line)
	case kind == markdown.CodeLine:
		r.addNarrative(line)
	case level > 0:
		r.readHeading(level, title)
	default:
		r.readText(line)
	}
}

func (r *reader) readHeading(level int, title string) {
	if r.level == 0 {
		r.log.Task = cmp.Or(r.log.Task, taskInTitle(title))
	}
	r.listing = false
	if r.section == inProse || r.section == inSummary || level <= r.level {
		r.section = sectionOf(title)
		r.level = level
	}
	if r.section == inProse {
		r.addNarrative(title)
	}
}

func (r *reader) readText(line string) {
	line, bullet := markdown.CutBullet(line)
	if r.level == 0 && r.narrative.Len() == 0 && strings.HasPrefix(strings.ToLower(line), "task") {
		r.log.Task = cmp.Or(r.log.Task, taskInTitle(line))
	}
	name, value, marked := field(line)
	kind := sectionOf(name)
	r.listing = r.listing && bullet
	switch {
	case r.section == inBookkeeping, kind == inBookkeeping:
	case kind == inSummary && strings.HasPrefix(r.log.text, standardTitle):
		// One that was added after the landing takes the place of the first, which may be only the task's title.
		r.log.Summary = cmp.Or(value, r.log.Summary)
		r.addNarrative(value)
	case kind == inSummary:
		r.log.Summary = cmp.Or(r.log.Summary, value)
		r.addNarrative(value)
	case kind == inFiles:
		r.listing = value == ""
		r.addFiles(value)
	case r.listing, r.section == inFiles && (bullet || line[0] == '|' || !strings.Contains(line, " ")):
		r.addListed(line)
	case r.section == inSummary:
		r.log.Summary = cmp.Or(r.log.Summary, line)
		r.addNarrative(line)
	case marked:
		r.addNarrative(value)
	default:
		if line[0] != '|' {
			r.prose = cmp.Or(r.prose, line)
		}
		r.addNarrative(line)
	}
}

func (r *reader) addNarrative(text string) {
	if r.section != inBookkeeping {
		r.narrative.WriteString(text + "\n")
	}
}

// addListed takes the path that an item or a table's row starts with. What follows describes it.
func (r *reader) addListed(item string) {
	item = strings.TrimLeft(item, "| *")
	file := item
	if strings.HasPrefix(item, "`") {
		file, _, _ = strings.Cut(strings.TrimLeft(item, "` "), "`")
	} else {
		for _, separator := range []string{" - ", " — ", " – ", ": ", " (", "（", "|", "**"} {
			file, _, _ = strings.Cut(file, separator)
		}
	}
	file = strings.TrimSpace(file)
	if first, _, spaced := strings.Cut(file, " "); spaced && path.Ext(first) != "" {
		r.addFiles(file)
	} else if looksLikePath(file) || file == item && !spaced && !strings.EqualFold(file, "none") {
		r.addFile(file)
	}
	r.addNarrative(strings.Replace(item, file, "", 1))
}

// addFiles takes every path in text.
func (r *reader) addFiles(text string) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" ,;`、", c) }) {
		word = strings.TrimRight(word, ".:")
		if looksLikePath(word) {
			r.addFile(word)
		}
	}
}

func (r *reader) addFile(file string) {
	if before, line, ok := strings.Cut(file, ":"); ok && strings.Trim(line, "0123456789-") == "" {
		file = before
	}
	file = cleanPath(file)
	if file != "" && !r.listed[file] {
		r.listed[file] = true
		r.log.Files = append(r.log.Files, file)
	}
}

func cleanPath(file string) string {
	return strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./")
}

func looksLikePath(s string) bool {
	return strings.ContainsAny(s, `./\`) && strings.ContainsFunc(s, unicode.IsLetter) && !strings.EqualFold(s, "n/a")
}

// field splits "Name: value". marked says that the name is bold, and so surely a label.
func field(line string) (name, value string, marked bool) {
	at := strings.IndexAny(line, ":：")
	if at < 0 || at > maxLabel || strings.ContainsAny(line[:at], "./`") {
		return "", "", false
	}
	_, size := utf8.DecodeRuneInString(line[at:])
	bold := "**"
	if strings.HasPrefix(line, "__") {
		bold = "__"
	}
	value = strings.TrimSpace(strings.TrimPrefix(line[at+size:], bold))
	return line[:at], value, strings.HasPrefix(line, bold)
}

// taskInTitle returns the ID that follows the word "task".
func taskInTitle(title string) string {
	if id, ok := strings.CutPrefix("# "+title, standardTitle); ok && !strings.Contains(id, " ") {
		return id
	}
	words := strings.FieldsFunc(title, func(r rune) bool { return strings.ContainsRune(" :：,#*()", r) })
	for i := 1; i < len(words); i++ {
		if strings.EqualFold(words[i-1], "task") && strings.ContainsFunc(words[i], unicode.IsDigit) {
			return strings.TrimRight(words[i], ".")
		}
	}
	return ""
}

// taskInName reads 1.2 from task-1-2_2026-01-02T0304_0a1b2c3d.md or task_1.2-login.txt.
func taskInName(name string) string {
	rest, ok := strings.CutPrefix(strings.ToLower(name), "task")
	if !ok {
		return ""
	}
	rest, _, _ = strings.Cut(strings.TrimLeft(rest, "-_ "), "_")
	var parts []string
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '-' || r == '.' || r == ' ' }) {
		// Four digits after the ID begin a date.
		if strings.Trim(part, "0123456789") != "" || len(parts) > 0 && len(part) >= 4 {
			break
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".")
}
