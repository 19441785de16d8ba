package field

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Prompt is a task's instruction to its implementer.
type Prompt struct {
	Text         string // all of it
	Role         string
	Task         string
	Restrictions string
	Success      string
}

// partPadding holds the characters that can separate the parts of a prompt.
const partPadding = "|\\ \t\n"

// PartEnds holds the offsets in a prompt's text at which two parts end, or 0.
type PartEnds struct{ Task, Restrictions int }

// SplitPrompt returns the parts of a prompt as they are written.
func SplitPrompt(text string) (p Prompt, ends PartEnds) {
	p.Text = text
	var part *string
	var answers []string // the Restrictions parts that hold only answers
	from, answersEnd := 0, 0
	finish := func(to int) {
		value := strings.Trim(text[from:to], partPadding)
		end := len(strings.TrimRight(text[:to], partPadding))
		switch {
		case part == &p.Restrictions && strings.HasPrefix(value, AnswerTag):
			answers = append(answers, value)
			answersEnd = end
		case part == nil || *part != "":
		case part == &p.Task:
			*part = value
			ends.Task = end
		case part == &p.Restrictions:
			*part = value
			ends.Restrictions = end
		default:
			*part = value
		}
	}
	for at := range len(text) {
		if !p.opensPart(at) {
			continue
		}
		rest, _ := markdown.CutBullet(text[at:])
		h, ok := ReadHead(rest)
		if next := p.Part(h.Name); ok && at >= from && (next != nil || h.Key != OtherKey && h.Mark != "") {
			finish(at)
			part = next
			from = len(text) - len(h.Rest)
		}
	}
	finish(len(text))
	if answers != nil {
		p.Restrictions = lex.TrimLeft(p.Restrictions + " " + strings.Join(answers, " "))
		ends.Restrictions = answersEnd
	}
	return p, ends
}

// opensPart reports whether a part may open at this offset: after a bar, on a
// new line, or for "Role:" after any preamble.
func (p *Prompt) opensPart(at int) bool {
	if p.Text[at] == ' ' {
		return false
	}
	before := strings.TrimRight(p.Text[:at], " ")
	return before == "" || strings.HasSuffix(before, "|") || strings.HasSuffix(before, "\n") ||
		p.Role == "" && len(before) < at && strings.HasPrefix(p.Text[at:], "Role:")
}

// Part returns the part of that name, or nil.
func (p *Prompt) Part(name string) *string {
	switch strings.ToLower(name) {
	case "role":
		return &p.Role
	case "task":
		return &p.Task
	case "restrictions", "restriction":
		return &p.Restrictions
	case "success", "success criteria":
		return &p.Success
	default:
		return nil
	}
}

// AnswerTag opens a person's answer in a prompt's Restrictions.
const AnswerTag = "[escalate response]"

// EscapeAnswer writes each character that could end a part, a prompt or a
// comment, or open one, as a numeric reference, which Markdown shows as the character.
func EscapeAnswer(answer string) string {
	var out strings.Builder
	last := len(strings.TrimSuffix(answer, ".")) - 1
	strayTick := strings.Count(answer, "`")%2 == 1
	inCode := false
	for i := range len(answer) {
		c := answer[i]
		rest := answer[i:]
		inCode = inCode != (c == '`' && !strayTick)
		opensField := false
		if markdown.IsEmphasis(c) && (i == 0 || answer[i-1] == ' ') {
			_, opensField = ReadHead(rest)
		}
		isSyntax := opensField || c == '|' && endsPart(answer[i+1:]) ||
			c == ':' && strings.HasSuffix(answer[:i], "Role")
		isMarkup := c == '`' && strayTick || markdown.IsEmphasis(c) && i == last || strings.HasPrefix(rest, "&#")
		isComment := strings.HasPrefix(rest, markdown.CommentOpen) || c == '>' && strings.HasSuffix(answer[:i], "--")
		if isSyntax || isMarkup || isComment || !inCode && upsetsFormatters(answer, i) {
			fmt.Fprintf(&out, "&#%d;", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// upsetsFormatters reports whether prettier would escape the byte at i, or markdownlint would take it for an HTML tag
// or a bare address.
func upsetsFormatters(text string, i int) bool {
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
	}
	switch text[i] {
	case '*':
		return true
	case '_':
		return !inWord(i-1) || !inWord(i+1)
	case '<':
		return inWord(i+1) || strings.HasPrefix(text[i:], "</")
	case '@':
		return inWord(i-1) && inWord(i+1)
	}
	return strings.HasPrefix(text[i:], "://")
}

// endsPart reports whether a bar before this text could be taken for the end of a part.
func endsPart(after string) bool {
	after = strings.TrimLeft(after, partPadding)
	text, _ := markdown.CutBullet(after)
	_, keyed := ReadHead(text)
	return keyed || after == ""
}

// UnescapeAnswers undoes EscapeAnswer in what follows the first answer's tag.
func UnescapeAnswers(text string) string {
	at := strings.Index(text, AnswerTag)
	if at < 0 || !strings.Contains(text[at:], "&#") {
		return text
	}
	var pairs []string
	for _, c := range "|`*_\\:<>&@" {
		pairs = append(pairs, fmt.Sprintf("&#%d;", c), string(c))
	}
	return text[:at] + strings.NewReplacer(pairs...).Replace(text[at:])
}
