package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/notch/notch/internal/prose"
)

// The marks enclose what notch wrote.
// The first holds a digest of it, by which a person's edit is told from an older notch's text.
const (
	beginMark = "notch:begin"
	endMark   = "notch:end"
)

var errBrokenSection = errors.New(
	"it must have one line with " + beginMark + " and one after it with " + endMark + ", or neither")

func digest(body string) string {
	sum := sha256.Sum256([]byte(prose.Squeeze(body)))
	return fmt.Sprintf("%x", sum[:4])
}

// section is a Markdown file, cut around notch's part. Without one, all of it is before.
type section struct {
	before, body, after string
	found, edited       bool
}

func findSection(text string) (section, error) {
	const opening, closing = "<!-- " + beginMark + " ", "<!-- " + endMark + " -->"
	before, rest, found := strings.Cut(text, opening)
	if !found && !strings.Contains(text, closing) {
		return section{before: text}, nil
	}
	sum, rest, _ := strings.Cut(rest, " -->")
	body, after, closed := strings.Cut(rest, closing)
	if !closed || strings.Count(text, opening) > 1 || strings.Count(text, closing) > 1 {
		return section{}, errBrokenSection
	}
	return section{before: before, body: body, after: after, found: true, edited: sum != digest(body)}, nil
}

// untitled starts notch's section when nothing comes before it, so that markdownlint does not ask for a title.
const untitled = "<!-- markdownlint-disable-file first-line-heading -->\n\n"

// with returns the file with the body as notch's part. A new part goes at the end, after a blank line.
func (s section) with(body string) string {
	if s.before == "" {
		body = untitled + body
	}
	if s.found && digest(s.body) == digest(body) {
		body = s.body
	} else {
		body = strings.ReplaceAll("\n\n"+body, "\n", newline(s.before+s.after))
	}
	part := fmt.Sprintf("<!-- %s %s -->%s<!-- %s -->", beginMark, digest(body), body, endMark)
	switch end := newline(s.before); {
	case s.found:
		return s.before + part + s.after
	case s.before == "":
		return part + end
	case strings.HasSuffix(s.before, "\n"):
		return s.before + end + part + end
	default: // the file had no last line end, and still has none
		return s.before + end + end + part
	}
}

// without returns the file with notch's section taken out. It undoes the method with.
func (s section) without() string {
	if !s.found {
		return s.before
	}
	end := newline(s.body)
	after, ended := strings.CutPrefix(s.after, end)
	if !ended && after == "" {
		return strings.TrimSuffix(s.before, end+end)
	}
	if strings.HasSuffix(s.before, "\n"+end) {
		return strings.TrimSuffix(s.before, end) + after
	}
	return s.before + after
}

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withDigest ends a file that is all notch's with a comment that holds its digest.
func withDigest(name, body string) string {
	comment := "<!-- %s -->\n"
	switch path.Ext(name) {
	case ".toml", ".rules":
		comment = "# %s\n"
	case ".js":
		comment = "// %s\n"
	}
	return body + "\n" + fmt.Sprintf(comment, "notch:setup "+digest(body))
}

// isUnedited reports whether a file is as some notch wrote it, but for white space.
func isUnedited(name, text string) bool {
	text = strings.TrimSpace(text)
	body := text[:max(strings.LastIndexByte(text, '\n'), 0)]
	return digest(withDigest(name, body)) == digest(text)
}
