package pr

import (
	"regexp"
	"strings"

	"github.com/notch/notch/state/internal/proofpage"
)

// The marked part of a body lies between two lines. The first records whether notch last asked for a draft.
const (
	beginDraft = "<!-- notch:begin draft -->"
	beginReady = "<!-- notch:begin ready -->"
	endMark    = "<!-- notch:end -->"
)

// bodyLimit is in bytes, and leaves some room under GitHub's limit of 65,536 characters.
const bodyLimit = 64_000

// body is a pull request's description, split around the part that notch writes.
type body struct {
	// before and after are the text that people wrote around the marked part.
	before, after string
	// begin is the line that opens the marked part, or "" if there is none.
	begin string
	part  string
}

// parseBody finds the marked part. If either marker line has been deleted, it keeps the whole text as written by
// people.
func parseBody(text string) body {
	marks := regexp.MustCompile(`(?m)^\x{feff}?(<!-- notch:(?:begin \w+|end) -->)[ \t\r]*$`)
	var begin []int
	for _, at := range marks.FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != endMark {
			begin = at
		} else if begin != nil {
			from, to := begin[2], at[3]
			return body{before: text[:from], begin: text[from:begin[3]], part: text[from:to], after: text[to:]}
		}
	}
	if strings.TrimSpace(text) == "" {
		return body{after: "\n"}
	}
	return body{before: text + "\n\n", after: "\n"}
}

// with returns the body with this proof as its marked part.
func (b body) with(proof proofpage.Page, draft bool) string {
	room := max(bodyLimit-len(b.before)-len(b.after), 1000)
	part := beginMark(draft) + "\n\n" + proof.Render(room) + "\n" + endMark
	// A forge's editor saves CRLF, which is no change.
	if strings.ReplaceAll(b.part, "\r\n", "\n") == part {
		part = b.part
	}
	return b.before + part + b.after
}

func beginMark(draft bool) string {
	if draft {
		return beginDraft
	}
	return beginReady
}
