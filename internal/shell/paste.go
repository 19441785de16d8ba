package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pathspecs returns the paths as arguments that git takes for those files alone, and never for patterns.
func Pathspecs(paths ...string) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = path
		if isPattern(path) {
			words[i] = ":(literal)" + path
		}
	}
	return Join(words...)
}

// TopPathspec is Pathspecs for one path from the repository's root, wherever the command is run.
func TopPathspec(path string) string {
	if isPattern(path) || strings.IndexAny(path, "!^") == 0 {
		return Quote(":(top,literal)" + path)
	}
	return Quote(":/" + path)
}

func isPattern(path string) bool {
	return strings.HasPrefix(path, ":") || strings.ContainsAny(path, `*?[\`)
}

// Operand is Quote for a file's name that no program may take for an option.
func Operand(path string) string {
	if strings.IndexAny(path, "-+") == 0 {
		path = "./" + path
	}
	return Quote(path)
}

// AfterOptions is Quote for a command's last argument, with "--" before one that looks like an option.
func AfterOptions(word string) string {
	if strings.HasPrefix(word, "-") {
		return "-- " + Quote(word)
	}
	return Quote(word)
}

// Steps cuts a command at each " && " outside quotes.
func Steps(command string) []string {
	var steps []string
	start, quoted := 0, false
	for i := 0; i < len(command); i++ {
		switch {
		case command[i] == '\'':
			quoted = !quoted
		case quoted:
		case command[i] == '\\':
			i++
		case strings.HasPrefix(command[i:], " && "):
			steps = append(steps, command[start:i])
			start = i + len(" && ")
			i = start - 1
		}
	}
	return append(steps, command[start:])
}

// Printable rewrites what a terminal would not show as it is, inside the words that Quote has quoted, as bash and
// zsh read it back. In a shell without $'…' the word names another file, and is still one word.
func Printable(command string) string {
	var out strings.Builder
	for len(command) > 0 {
		r, size := utf8.DecodeRuneInString(command)
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) || r == utf8.RuneError && size == 1 {
			out.WriteString("'$'")
			for _, b := range []byte(command[:size]) {
				fmt.Fprintf(&out, `\x%02x`, b)
			}
			out.WriteString("''")
		} else {
			out.WriteString(command[:size])
		}
		command = command[size:]
	}
	return out.String()
}

// Prose returns a user's text for a sentence that stands where a command would, and so may be pasted as one.
// Whatever a shell would act on, even between quotes, is written as an escape that TOML reads back.
func Prose(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune("$`'\"\\;&|<>()!", r) || unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
