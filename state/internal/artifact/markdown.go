package artifact

import (
	"cmp"
	"strings"
)

// Markdown returns what goes under a log's Artifacts heading, with the headings
// and labels that spec-workflow's dashboard reads. It ends in one newline. Each
// user's string is put on one line and then goes through escape.
func (s *Set) Markdown(escape func(string) string) string {
	if s.empty() {
		return "_No artifacts recorded_\n"
	}
	show := func(text string) string { return escape(strings.Join(strings.Fields(text), " ")) }
	var blocks []string
	for _, k := range s.kinds() {
		if len(k.items) > 0 {
			blocks = append(blocks, "### "+k.heading+"\n")
		}
		for _, it := range k.items {
			heading, rest := title(it, show)
			block := "#### " + heading + "\n"
			for _, f := range rest {
				if value := f.value(); value != "" {
					if f.flag == nil {
						value = show(value)
					}
					block += "- **" + f.label + ":** " + value + "\n"
				}
			}
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n")
}

// title returns an item's heading, and the fields that the heading does not show.
func title(it item, show func(string) string) (string, []field) {
	fields := it.fields()
	switch it := it.(type) {
	case *Integration:
		return "Integration", fields
	case *Endpoint:
		// The dashboard splits this heading at its first space.
		if len(strings.Fields(it.Method)) != 1 || it.Path == "" {
			return "Endpoint", fields
		}
		return show(it.Method) + " " + show(it.Path), fields[2:]
	default:
		return cmp.Or(show(fields[0].value()), "Unnamed"), fields[1:]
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
