package rubric

import (
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/markdown"
)

// isLines reports whether the items are lines. Those are read by hand, since
// criteria hold colons and "#", which YAML would refuse or drop.
func isLines(text string) bool {
	found := false
	for line := range strings.Lines(text) {
		body := bodyOf(line)
		if key, _, _ := strings.Cut(body, ":"); strings.EqualFold(key, "max") || strings.IndexAny(body, "{[") == 0 {
			return false
		}
		_, isItem := cutItem(withoutRubricKey(body))
		found = found || isItem
	}
	return found
}

func readLines(d *draft, text string) error {
	number := 0
	itemIndent := -1
	var criteria strings.Builder // of the last item
	for line := range strings.Lines(text) {
		number++
		indent := strings.IndexFunc(line, func(r rune) bool { return !unicode.IsSpace(r) })
		body := withoutRubricKey(bodyOf(line))
		key, value, _ := strings.Cut(body, ":")
		switch it, isItem := cutItem(body); {
		case strings.Trim(body, "-=") == "" || body[0] == '#' && !isItem:
		case isItem:
			it.line = number
			d.items = append(d.items, it)
			itemIndent = indent
			criteria.Reset()
			criteria.WriteString(it.criteria)
		case isThreshold(key):
			value, _, _ = strings.Cut(value, "#")
			if err := d.setThreshold(threshold{number, key, strings.Trim(value, ` *"'`)}); err != nil {
				return err
			}
		case itemIndent >= 0 && indent > itemIndent:
			last := &d.items[len(d.items)-1]
			criteria.WriteString(" " + body)
			last.criteria = criteria.String()
			if len(last.criteria) > maxCriteria {
				return errorAt(number, "the criteria of %.40q are longer than %d bytes", last.label, maxCriteria).
					WithFix("shorten them")
			}
		case itemIndent < 0 && (strings.TrimSpace(value) == "" || isRemark(key)) &&
			!strings.Contains(normalize(key), "max"):
			// This is a title.
		default:
			return errorAt(number, "%.40q is neither an item nor the threshold", body).
				WithFix("%s, and indent a line that continues it", writeAnItem)
		}
	}
	return nil
}

const maxCriteria = 4096

// bodyOf returns a line without its indent, its bullet or number, and quotes around the whole.
func bodyOf(line string) string {
	body, _ := markdown.CutBullet(strings.TrimSpace(line))
	quoted := strings.IndexAny(body, `"'`) == 0 && strings.Count(body, body[:1]) == 2
	if quoted && strings.HasSuffix(body, body[:1]) {
		return body[1 : len(body)-1]
	}
	return body
}

func withoutRubricKey(body string) string {
	if key, value, ok := strings.Cut(body, ":"); ok && strings.EqualFold(key, "rubric") {
		return bodyOf(strings.TrimLeft(value, " |>+-"))
	}
	return body
}

// cutItem reads "Name (max 5): criteria".
func cutItem(body string) (item, bool) {
	for from := 0; ; {
		open := strings.IndexAny(body[from:], "(:[{")
		if open < 0 || body[from+open] != '(' {
			return item{}, false
		}
		name := body[:from+open]
		rest := body[from+open+1:]
		from += open + 1
		if len(rest) < 3 || !strings.EqualFold(rest[:3], "max") {
			continue
		}
		limit, rest, closed := strings.Cut(rest[3:], ")")
		rest = strings.TrimSpace(strings.TrimLeft(rest, `*"'`))
		criteria := strings.TrimLeft(rest, ":：-–—")
		limit = strings.TrimRight(strings.TrimLeft(strings.TrimPrefix(limit, "imum"), " .:="), " ")
		for _, unit := range [...]string{"points", "pts"} {
			limit = strings.TrimSuffix(limit, unit)
		}
		it := item{label: strings.Trim(name, ` *#"'`), max: limit, criteria: bodyOf(strings.TrimPrefix(criteria, "**"))}
		return it, closed && (rest == "" || criteria != rest)
	}
}
