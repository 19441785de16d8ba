package limit

import (
	"bytes"
	"errors"
)

// maxDepth is several times what any setting needs.
const maxDepth = 16

// TOML refuses a text that is too large, or nested so deeply that the parser could not finish:
// its cost grows with the square of the depth.
func TOML(text []byte) error {
	if len(text) > Settings {
		return TooLarge(Settings)
	}
	var depth, dots int
	for len(text) > 0 {
		skip := 1
		switch text[0] {
		case '#':
			comment, _, _ := bytes.Cut(text, []byte("\n"))
			skip = len(comment)
		case '"', '\'':
			skip = stringLength(text)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case ',', '\n':
			dots = 0
		}
		if max(depth, dots) > maxDepth {
			return errors.New("its keys or lists are nested more than 16 deep")
		}
		text = text[skip:]
	}
	return nil
}

// stringLength returns the length of the string that opens text. One that is never closed is the parser's to refuse.
func stringLength(text []byte) int {
	quote := text[:1]
	if bytes.HasPrefix(text, bytes.Repeat(quote, 3)) {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		if text[i] == '\\' && quote[0] == '"' {
			i++
		} else if bytes.HasPrefix(text[i:], quote) && (len(quote) == 1 || !bytes.HasPrefix(text[i+1:], quote)) {
			return i + len(quote)
		}
	}
	return len(text)
}
