package artifact

import (
	"cmp"
	"strings"

	"github.com/notch/notch/internal/typeset"
)

// Markdown returns what goes under a log's Artifacts heading, with the headings
// and labels that spec-workflow's dashboard reads. It ends in one newline.
func (s *Set) Markdown() string {
	if s.empty() {
		return "_No artifacts recorded_.\n"
	}
	var blocks []string
	for _, k := range s.kinds() {
		if len(k.items) > 0 {
			blocks = append(blocks, "### "+k.heading+"\n")
		}
		for _, it := range k.items {
			heading, rest := title(it)
			block := "#### " + heading + "\n"
			for _, f := range rest {
				if value := f.value(); value != "" {
					block += "- **" + f.label + ":** " + typeset.Text(value) + "\n"
				}
			}
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n")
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
