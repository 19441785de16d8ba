package prompt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// mostQuoted is how many bytes of plan text a whole-plan brief quotes. Beyond that it gives line numbers.
const mostQuoted = 8000

// citeTask says where the task's text is, for a reader who knows the plan's path.
func citeTask(s *store.Snapshot, task *plan.Task) string {
	return lineRange(task.Line, s.Plan.LastLine(task)+1)
}

func lineRange(first, last int) string { return fmt.Sprintf("%d-%d", first, last) }

// shelve groups the documents by folder, so that a brief spells each folder once.
// lines holds, by path, the parts of a document that bear on the task.
func shelve(documents []string, lines map[string][]string) []brief.Shelf {
	var shelves []brief.Shelf
	for _, path := range documents {
		folder := filepath.Dir(path)
		i := slices.IndexFunc(shelves, func(shelf brief.Shelf) bool { return shelf.Folder == folder })
		if i < 0 {
			i = len(shelves)
			shelves = append(shelves, brief.Shelf{Folder: folder})
		}
		name := filepath.Base(path)
		if len(lines[path]) > 0 {
			name += " (lines " + strings.Join(lines[path], ", ") + ")"
		}
		shelves[i].Names = append(shelves[i].Names, name)
	}
	return shelves
}

// requirementLines finds the sections of the plan's requirements that the task names.
func requirementLines(s *store.Snapshot, task *plan.Task) map[string][]string {
	name := s.Beside("requirements.md")
	if len(task.Requirements()) == 0 {
		return nil
	}
	// A document that cannot be read here is cited whole.
	data, err := s.Repo.Read(name)
	if err != nil {
		return nil
	}
	return map[string][]string{s.Repo.Path(name): sectionsOf(data, task.Requirements())}
}

// section is a heading, and the lines from it to the next of its level or above. They count from 1.
type section struct {
	level, first, last int
	id                 string
}

// sectionsOf returns the line ranges of the requirements with these IDs, or nil unless it finds each.
// An ID such as 2.3 is the third criterion under requirement 2, unless it has a heading of its own.
func sectionsOf(data []byte, ids []string) []string {
	sections := readSections(data)
	var ranges []string
	for _, id := range ids {
		id = requirementID(id)
		parent, _, _ := strings.Cut(id, ".")
		found := withID(sections, id)
		if len(found) == 0 {
			found = withID(sections, parent)
		}
		if len(found) != 1 {
			return nil
		}
		lines := lineRange(found[0].first, found[0].last)
		if !slices.Contains(ranges, lines) {
			ranges = append(ranges, lines)
		}
	}
	return ranges
}

func withID(sections []section, id string) []section {
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return id == "" || s.id != id })
}

func readSections(data []byte) []section {
	doc, ok := markdown.Decode(data)
	if !ok {
		return nil
	}
	doc.HideCode(nil)
	var sections []section
	var open []int // the sections that the line is in, outermost first
	for i := range doc.Lines {
		if doc.Kind(i) == markdown.HeadingLine {
			level, text := markdown.CutHeading(doc.Body(i))
			open = slices.DeleteFunc(open, func(at int) bool { return sections[at].level >= level })
			open = append(open, len(sections))
			sections = append(sections, section{level: level, first: i + 1, id: requirementID(text)})
		}
		if doc.Kind(i) == markdown.BlankLine {
			continue
		}
		for _, at := range open {
			sections[at].last = i + 1
		}
	}
	return sections
}

// requirementID returns the ID that opens a text, in lower case: 2 of "Requirement 2: Login", or fr-001 of "FR-001".
// It is "" where the text opens with none.
func requirementID(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.'
	})
	for _, word := range words[:min(len(words), 2)] {
		if strings.ContainsFunc(word, unicode.IsDigit) {
			return strings.Trim(word, ".-")
		}
	}
	return ""
}
