package results

import "strings"

// mocha only hides passing tests. Its counts are lines that anything might print, so hooks/mocha.cjs gives them.
type mocha struct{ tally }

func (*mocha) read(line string) bool {
	text, indent := unindent(line)
	return indent >= 2 && strings.HasPrefix(text, "✔ ")
}

func (m *mocha) end() tally { return m.tally }
