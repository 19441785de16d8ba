// Package typeset writes Markdown that prettier and markdownlint accept as they come, in which users' text stays text.
// It also tells a page that was only reformatted from one that says something else.
package typeset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/internal/prose"
)

// OneLine returns valid text on one line, with single spaces and nothing that steers a terminal.
func OneLine(text string) string { return prose.Squeeze(printable(text)) }

// printable returns valid text with a space for each line end and control character. Tabs stay.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		unseen := r == '\ufeff' || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if unseen && r != '\t' {
			return ' '
		}
		return r
	}, text)
}

// Text returns text for the middle of a line. It opens no HTML, link or emphasis.
// Its code spans stay, and an address becomes one, so that it can be copied.
func Text(text string) string {
	var out strings.Builder
	for text = OneLine(text); text != ""; {
		before, code, rest := cutCode(text)
		out.WriteString(words(before))
		if code != "" {
			out.WriteString("`" + code + "`")
		}
		text = rest
	}
	return out.String()
}

// cutCode cuts text around its first plain code span: one in single backticks that needs no change to be safe.
func cutCode(text string) (before, code, rest string) {
	for from := 0; ; {
		opening := strings.IndexByte(text[from:], '`')
		if opening < 0 {
			return text, "", ""
		}
		opening += from
		code, rest, closed := strings.Cut(text[opening+1:], "`")
		touches := strings.HasSuffix(text[:opening], "`") || strings.HasPrefix(rest, "`")
		if closed && !touches && isPlainCode(code) && !isAddress(lastWord(text[from:opening])) &&
			!isAddress(firstWord(rest)) {
			return text[:opening], code, rest
		}
		from = opening + 1
	}
}

// isPlainCode reports whether code can go between single backticks unchanged. It is false for text that a line-based
// parser would take for a field or a comment.
func isPlainCode(code string) bool {
	return code != "" && code == strings.TrimSpace(code) && !strings.Contains(code, ":**") &&
		!strings.Contains(code, "<!--") && !strings.Contains(code, `\|`) && !strings.HasSuffix(code, `\`)
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func firstWord(text string) string {
	if end := strings.IndexAny(text, " `"); end >= 0 {
		return text[:end]
	}
	return text
}

func words(text string) string {
	all := strings.Split(text, " ")
	for i, word := range all {
		core := strings.TrimRight(strings.TrimLeft(word, `("'`), `.,;:!?)"'`)
		if isAddress(core) && isPlainCode(core) && !strings.Contains(core, "`") {
			before, after, _ := strings.Cut(word, core)
			all[i] = before + "`" + core + "`" + after
		} else {
			all[i] = escapedBy(word, func(mark rune) string { return `\` + string(mark) })
		}
	}
	return strings.Join(all, " ")
}

// isAddress reports whether GitHub would make a link of some part of the word.
func isAddress(word string) bool {
	lower := strings.ToLower(word)
	_, domain, _ := strings.Cut(word, "@")
	_, ending, _ := strings.Cut(domain, ".")
	return strings.Contains(lower, "://") || strings.Contains(lower, "www.") ||
		strings.ContainsFunc(ending, unicode.IsLetter)
}

// escapedBy writes each mark that would mean something to Markdown as escape does.
func escapedBy(word string, escape func(mark rune) string) string {
	var out strings.Builder
	address := isAddress(word)
	for i, r := range word {
		before, _ := utf8.DecodeLastRuneInString(word[:i])
		after, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
		var marks bool
		switch r {
		case '\\', '`', '*', '<', '~':
			marks = true
		case '_':
			marks = !isLatin(before) || !isLatin(after)
		case '(':
			marks = before == ']'
		case '[':
			marks = strings.ContainsRune("])[!", before) || after == '[' || after == '^'
		case '&':
			marks = opensReference(word[i:])
		case '{':
			marks = after == '{' || after == '%'
		case ':':
			marks = address && after == '/'
		case '.':
			marks = address && unicode.ToLower(before) == 'w'
		case '@':
			marks = address
		}
		if marks {
			out.WriteString(escape(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isLatin(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }

// opensReference reports whether text, which opens with an ampersand, could be read as a character such as &amp;.
func opensReference(text string) bool {
	const longest = 34
	return len(text) > 1 && (text[1] == '#' || strings.Contains(text[:min(len(text), longest)], ";"))
}

// Opening is Text for the start of a line or of a list's item, where a first mark could open a block.
func Opening(text string) string { return guardOpening(Text(text)) }

// guardOpening keeps a line of inline Markdown from opening a heading, a list, a quote, a table or a checkbox.
func guardOpening(line string) string {
	rest := strings.TrimLeft(line, "0123456789")
	afterNumber, _, _ := strings.Cut(rest, " ")
	switch {
	case rest == "":
		return line
	case rest != line && (afterNumber == "." || afterNumber == ")"):
		return line[:len(line)-len(rest)] + `\` + rest
	case strings.ContainsAny(line[:1], "#>-+=[|:"), strings.HasPrefix(line, "$$"):
		return `\` + line
	}
	return line
}

// Cell is Text for a table.
func Cell(text string) string { return strings.ReplaceAll(Text(text), "|", `\|`) }

// Code returns text as a code span, whatever backticks it holds. It is not for a table's cell.
func Code(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(printable(text), "\t", " "))
	if text == "" {
		return "` `"
	}
	fence := fenceFor(text, 1)
	if text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor returns the shortest run of at least that many backticks that text cannot close.
func fenceFor(text string, least int) string {
	runs := map[int]bool{}
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		runs[len(run)] = true
		longest = max(longest, len(run))
	}
	if least > 1 {
		return strings.Repeat("`", max(least, longest+1))
	}
	for runs[least] {
		least++
	}
	return strings.Repeat("`", least)
}

// Unescape takes out the backslashes that Text, or a formatter, has put before marks. Code spans stay as they are.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	inCode := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '`' || c == '\n':
			inCode = c == '`' && !inCode
		case c == '\\' && !inCode && i+1 < len(text) && strings.IndexByte(punctuation, text[i+1]) >= 0:
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
