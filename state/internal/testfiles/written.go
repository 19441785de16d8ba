package testfiles

import (
	"slices"
	"strings"
	"unicode"
)

// Unwritten returns the names that match no test that the change adds or modifies. In a file whose tests cannot be
// parsed, a name matches if its words occur more often than before.
func (p Project) Unwritten(sorted Sorted, names []string) []string {
	declared := p.Declared(sorted)
	read := map[string]bool{}
	for _, d := range declared.New.All {
		read[d.File] = true
	}
	var before, after strings.Builder
	for _, file := range sorted.TestPaths() {
		if !read[file] {
			before.WriteString(spaced(string(p.Old(file))))
			after.WriteString(spaced(string(p.New(file))))
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		own := spaced(ownPart(name))
		return declared.writes(name) ||
			own != spaced("") && strings.Count(after.String(), own) > strings.Count(before.String(), own)
	})
}

// writes reports whether a changed test is declared under some spelling of the name, in any file.
func (d Declared) writes(name string) bool {
	for _, spelling := range Spellings(name) {
		if slices.ContainsFunc(d.New.byName[spelling], func(i int) bool { return d.IsChanged(d.New.All[i]) }) {
			return true
		}
	}
	return false
}

// ownPart returns a test's name without the file or the suites before it.
func ownPart(name string) string {
	for _, separator := range []string{"::", " > ", "#"} {
		if at := strings.LastIndex(name, separator); at >= 0 {
			name = name[at+len(separator):]
		}
	}
	return name
}

// spaced returns the words of a text in lower case, with a space on each side of each.
func spaced(text string) string {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), isBreak), "  ") + " "
}
