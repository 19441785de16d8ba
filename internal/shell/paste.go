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

// Printable rewrites control characters and invalid UTF-8 as $'\xNN' escapes, which bash and zsh read back. They must
// be inside words that Quote has quoted. A shell without that syntax reads a different word, but still a single one.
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

// Prose escapes a user's text for a sentence that is printed in place of a command, and so may be pasted into a shell.
// Each character that a shell would act on, even between quotes, becomes a \uXXXX escape, which TOML reads back.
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
