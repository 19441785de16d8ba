package command

import (
	"strings"

	"github.com/notch/notch/internal/lazy"
)

var (
	tailOperator = lazy.Regexp(`^(&&|\|\|?) *`)
	tailJoiner   = lazy.Regexp(`^(passes|succeeds|is green|is clean)?(?:[,;]? *(and then|and|then) +|[,;] +)(?:run +)?`)
)

// tail holds the further commands that follow a code span without backticks, as in "`make` && make test".
type tail struct {
	operator string  // joins the first entry to the span's command; "" if each stands alone
	entries  []Entry // commands without backticks, or one piece of prose
}

// cutTail splits the words after a code span into a remark about its command and a tail of further commands. Prose is
// returned as a separate entry only if it ends the line.
func cutTail(words string, endsLine bool) (remark string, t tail) {
	if m := tailOperator().FindStringSubmatch(words); m != nil {
		if found := Bare(words[len(m[0]):]); found != nil {
			return "", tail{operator: m[1], entries: found}
		}
		if m[1] == "|" { // it may only separate the fields of a line
			return words, tail{}
		}
		return words, tail{entries: []Entry{{Text: words}}}
	}
	m := tailJoiner().FindStringSubmatch(words)
	if m == nil {
		return words, tail{}
	}
	rest := words[len(m[0]):]
	if found := Bare(rest); found != nil {
		return m[1], tail{entries: found}
	}
	asksMore := m[2] != "" || strings.Contains(m[0], ";") || mayOpenCommand(rest)
	if endsLine && asksMore && !isResult(rest) {
		return words, tail{entries: []Entry{{Text: rest, Aside: true}}}
	}
	return words, tail{}
}

// after adds the tail to the entries, the last of which is the command that it follows.
func (t tail) after(entries []Entry) []Entry {
	if t.operator == "" {
		return append(entries, t.entries...)
	}
	entries[len(entries)-1].chain(t.operator, t.entries[0])
	return append(entries, t.entries[1:]...)
}
