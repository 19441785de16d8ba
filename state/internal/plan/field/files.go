package field

import (
	"path"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// FilesIn returns the paths that one entry lists, such as "Modify: `a.go:12`, b.go (new)".
func FilesIn(entry string) []string {
	// A drive letter, a URL and a line number have a colon too.
	h, ok := ReadHead(entry)
	if ok && len(h.Name) > 1 && !strings.HasPrefix(h.Rest, "//") && !lex.StartsWith(h.Rest, lex.IsDigit) {
		if lex.OpensWith(h.Name, "read", "reference", "see", "verify") {
			return nil
		}
		entry = h.Rest
	}
	entry = markdown.WithoutParentheses(entry, true)
	for _, dash := range [...]string{" - ", " – ", "—", " -- ", " # "} {
		if at := markdown.IndexOutsideCode(entry, dash); at >= 0 {
			entry = entry[:at]
		}
	}
	for _, and := range [...]string{" and ", " + ", " & ", " → ", " -> ", ";", "、", "，"} {
		entry = strings.ReplaceAll(entry, and, ",")
	}
	var files []string
	for _, item := range markdown.SplitQuoted(entry) {
		if file := fileIn(item); file != "" {
			files = append(files, file)
		}
	}
	return files
}

// fileIn returns the path that an item of a list opens with, or "" for prose.
func fileIn(item string) string {
	item, _ = lex.CutWord(markdown.TrimEmphasis(item), "create ", "modify ", "update ", "delete ",
		"new ", "add ", "edit ", "and ")
	name, rest, quoted := markdown.CutCodeSpan(markdown.TrimEmphasis(lex.TrimLeft(item)))
	if first, _, spaced := strings.Cut(name, " "); spaced && (!strings.Contains(first, "/") || hasExtension(first)) {
		return ""
	}
	if !quoted {
		name, rest, _ = strings.Cut(lex.TrimLeft(item), " ")
		if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") { // what is left of a link
			name = strings.Trim(name, "[]`")
		}
		name = strings.TrimRight(strings.Trim(markdown.TrimEmphasis(name), `"'`), ".:。")
		name = strings.ReplaceAll(strings.ReplaceAll(name, `\_`, "_"), `\*`, "*")
	}
	file := cleanPath(name)
	certain := quoted || strings.TrimSpace(rest) == ""
	switch base := path.Base(file); {
	case file == "":
		return ""
	case strings.HasSuffix(file, "/"), hasExtension(base) && (certain || base != file), isBareFileName(base):
		return file
	case quoted && strings.HasPrefix(name, "./"):
		return file
	case certain && base != file && (quoted || !lex.IsUpper(file[0]) || strings.Count(file, "/") > 1):
		return file
	default:
		return ""
	}
}

// cleanPath returns name relative to the project and without a line number, or
// "" if it cannot be a path in the project.
func cleanPath(name string) string {
	const longestPath = 1024
	if strings.Contains(name, "://") || len(name) > longestPath {
		return ""
	}
	if at := strings.IndexAny(name, ":#"); at >= 0 {
		name = name[:at]
	}
	name = strings.ReplaceAll(name, `\`, "/")
	parts := strings.Split(name, "/")
	for i, part := range parts {
		// Markdown formatters rewrite __tests__ and __init__.py as bold.
		rest, opens := strings.CutPrefix(part, "**")
		if word, ext, closes := strings.Cut(rest, "**"); opens && closes && word != "" {
			parts[i] = "__" + word + "__" + ext
		}
	}
	file := path.Clean(strings.TrimLeft(strings.Join(parts, "/"), "/"))
	outside := file == "." || strings.HasPrefix(file, "..") || file[0] == '~'
	elided := strings.Contains(file, "...") && !strings.Contains(file, "[...")
	malformed := strings.ContainsAny(file, "<>|\"`=") || strings.ContainsFunc(file, unicode.IsControl)
	if outside || elided || malformed || strings.EqualFold(file, "n/a") {
		return ""
	}
	if strings.HasSuffix(name, "/") {
		file += "/"
	}
	return file
}

func hasExtension(name string) bool {
	ext := path.Ext(name)
	if strings.HasPrefix(ext, ".{") || ext == ".*" {
		return true
	}
	inWord := func(c byte) bool { return lex.IsAlnum(c) || c == '-' || c == '_' }
	word, rest := lex.CutWhile(strings.TrimPrefix(ext, "."), inWord)
	return lex.StartsWith(word, lex.IsLetter) && rest == "" && name != "e.g" && name != "i.e"
}

// isBareFileName reports whether name is a usual file without an extension.
func isBareFileName(name string) bool {
	switch name {
	case "LICENSE", "README", "CHANGELOG", "CODEOWNERS", "NOTICE", "VERSION", "justfile", "makefile",
		"Gemfile", "Podfile":
		return true
	default:
		return len(name) > len("Profile") && lex.IsUpper(name[0]) && strings.HasSuffix(name, "file")
	}
}

// isFileToCheck reports whether a value opens with a file to look at, not a script to run.
func isFileToCheck(value string) bool {
	code, _, _ := markdown.CutCodeSpan(value)
	file := cleanPath(code)
	return !strings.ContainsAny(code, " \t;&>") && !strings.HasPrefix(code, "./") &&
		(strings.HasSuffix(file, "/") || hasExtension(file) && path.Ext(file) != ".sh")
}
