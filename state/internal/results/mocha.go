package results

import "strings"

// mocha reads the counts that end mocha's console. hooks/mocha.cjs names the tests, if there are any.
type mocha struct {
	tally
	// counts is set from the line of passes, which the others follow.
	counts *Counts
}

func (m *mocha) read(line string) bool {
	text, indent := unindent(line)
	digits, rest, _ := strings.Cut(text, " ")
	n, isCount := 0, false
	if indent == 2 {
		n, isCount = number(digits)
	}
	switch {
	case isCount && strings.HasPrefix(rest, "passing (") && strings.HasSuffix(rest, ")"):
		m.settle()
		m.counts = &Counts{Passed: n}
	case isCount && m.counts != nil && rest == "pending":
		m.counts.Skipped = n
	case isCount && m.counts != nil && rest == "failing":
		m.counts.Failed = n
	default:
		m.settle()
	}
	return indent >= 2 && digits == "✔" || m.accounts > 0 && isInternalFrame(text)
}

func (m *mocha) settle() {
	if m.counts != nil {
		m.addAccount(Mocha, Run{}.counted(*m.counts))
		m.counts = nil
	}
}

func (m *mocha) end() tally {
	m.settle()
	return m.tally
}
