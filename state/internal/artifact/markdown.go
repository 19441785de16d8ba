package artifact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/typeset"
)

// Markdown returns what goes under a log's Artifacts heading, with the headings
// and labels that spec-workflow's dashboard reads. It ends in one newline.
func (s *Set) Markdown() string {
	return cmp.Or(s.MarkdownNotIn(""), "_No artifacts recorded_.\n")
}

// MarkdownNotIn is Markdown for the items that a log does not show yet, however it is formatted. It may be "".
func (s *Set) MarkdownNotIn(log string) string {
	if s.Empty() {
		return ""
	}
	shown := itemsIn(log)
	var blocks []string
	for _, k := range s.kinds() {
		heading := "### " + k.heading + "\n"
		var fresh []string
		for _, it := range k.items {
			if text := markdownOf(it); !shown[typeset.Wording(heading+text)] {
				fresh = append(fresh, text)
			}
		}
		if len(fresh) > 0 {
			blocks = slices.Concat(blocks, []string{heading}, fresh)
		}
	}
	return strings.Join(blocks, "\n")
}

// itemsIn returns the wording of each item in a log, after that of its kind's heading.
func itemsIn(log string) map[string]bool {
	items := map[string]bool{}
	kind := ""
	for section := range strings.SplitSeq(log, "\n#") {
		section = "#" + section
		switch {
		case strings.HasPrefix(section, "### "):
			kind = typeset.Wording(section)
		case strings.HasPrefix(section, "#### "):
			items[kind+typeset.Wording(section)] = true
		}
	}
	return items
}

func markdownOf(it item) string {
	heading, rest := title(it)
	text := "#### " + heading + "\n"
	for _, f := range rest {
		if value := f.value(); value != "" {
			text += "- **" + f.label + ":** " + typeset.Text(value) + "\n"
		}
	}
	return text
}

// title returns an item's heading, and the fields that the heading does not show.
func title(it item) (string, []field) {
	fields := it.fields()
	switch it := it.(type) {
	case *Integration:
		return "Integration", fields
	case *Endpoint:
		// The dashboard splits this heading at its first space.
		if len(strings.Fields(it.Method)) != 1 || it.Path == "" {
			return "Endpoint", fields
		}
		return typeset.Heading(it.Method + " " + it.Path), fields[2:]
	default:
		return cmp.Or(typeset.Heading(fields[0].value()), "Unnamed"), fields[1:]
	}
}

// value returns the field as text, or "" if it is not set.
func (f field) value() string {
	switch {
	case f.text != nil:
		return *f.text
	case f.list != nil:
		return strings.Join(*f.list, ", ")
	case *f.flag == nil:
		return ""
	case **f.flag:
		return "Yes"
	default:
		return "No"
	}
}
