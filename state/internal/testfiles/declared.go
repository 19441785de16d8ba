package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/lazy"
)

// Declaration is one test as its file spells it.
type Declaration struct {
	File, Name string
	// Body is its code with its attributes, and without its name or any spacing.
	Body string
	// Shape is Body with a mark in place of each identifier that the task has taken out of the source, or put in.
	Shape string
}

// Declared holds the tests that the changed files declare, before and after the change. They are found with regular
// expressions, so some may be missing, and no verdict depends on a test's absence.
type Declared struct {
	Old, New Index
	// Support is true when a fixture, a helper or a setting has changed, which any test may depend on.
	Support bool
}

// Index finds declarations by the names that runners give them.
type Index struct {
	All             []Declaration
	byName, byShape map[string][]int
}

// Declared reads the tests out of the changed files.
func (p Project) Declared(sorted Sorted) Declared {
	var d Declared
	if !sorted.TestsChanged() {
		return d
	}
	gone, added := p.renamedWords(sorted)
	for _, name := range sorted.TestPaths() {
		var before, after []declaration
		if declarationOf(name) != nil {
			before, after = declarations(name, p.Old(name)), declarations(name, p.New(name))
		}
		d.Support = d.Support || len(before)+len(after) == 0
		d.Old.add(before, gone)
		d.New.add(after, added)
	}
	return d
}

// Changed reports whether the test with this name, as a runner reports it, is new or has changed code. file is "" if
// the runner gives none.
func (d Declared) Changed(file, name string) bool {
	now, found := d.New.Find(file, name)
	return found && d.IsChanged(now)
}

// UsesNewName reports whether the test with this name, as a runner reports it, calls or selects an identifier that the
// task added.
func (d Declared) UsesNewName(file, name string) bool {
	now, _ := d.New.Find(file, name)
	return strings.Contains(now.Shape, "\x00 (") || strings.Contains(now.Shape, ". \x00")
}

// IsChanged is like Changed, for a declaration from d.New.
func (d Declared) IsChanged(now Declaration) bool { return !d.Old.Holds(now) }

// IsNew reports whether a declaration from d.New is a new test, rather than a changed or renamed old one.
func (d Declared) IsNew(now Declaration) bool {
	renamed := func(i int) bool { return !d.New.Has(d.Old.All[i].Name) }
	return !d.Old.Has(now.Name) && !slices.ContainsFunc(d.Old.byShape[now.Shape], renamed)
}

// Holds reports whether a test is declared with that name and that code, in any file.
func (x Index) Holds(d Declaration) bool {
	return slices.ContainsFunc(x.byName[d.Name], func(i int) bool { return x.All[i].Body == d.Body })
}

// Has reports whether any test is declared under exactly that name.
func (x Index) Has(name string) bool { return len(x.byName[name]) > 0 }

// Find returns the declaration of the test with this name, as a runner reports it. For a subtest it returns the
// enclosing test.
func (x Index) Find(file, name string) (Declaration, bool) {
	for _, spelling := range Spellings(name) {
		for _, i := range x.byName[spelling] {
			if file == "" || x.All[i].File == file {
				return x.All[i], true
			}
		}
	}
	return Declaration{}, false
}

// FilesOf returns every file that Find could give.
func (x Index) FilesOf(file, name string) []string {
	var files []string
	for _, spelling := range Spellings(name) {
		for _, i := range x.byName[spelling] {
			if file == "" || x.All[i].File == file {
				files = append(files, x.All[i].File)
			}
		}
	}
	return files
}

func (x *Index) add(found []declaration, renamed map[string]bool) {
	if x.byName == nil {
		x.byName, x.byShape = map[string][]int{}, map[string][]int{}
	}
	for _, d := range found {
		shape := slices.Clone(d.tokens)
		for i, token := range shape {
			if renamed[token] {
				shape[i] = "\x00"
			}
		}
		whole := Declaration{
			File: d.file, Name: d.name, Body: strings.Join(d.tokens, " "), Shape: strings.Join(shape, " "),
		}
		x.byName[whole.Name] = append(x.byName[whole.Name], len(x.All))
		x.byShape[whole.Shape] = append(x.byShape[whole.Shape], len(x.All))
		x.All = append(x.All, whole)
	}
}

// Spellings returns the names that a test may have in the source, given the name that a runner reports: that name with
// some leading suites, or trailing subtests and parameters, removed. The innermost and longest comes first.
func Spellings(name string) []string {
	const most = 64
	starts, ends := []int{0}, []int{}
	for i := 1; i < len(name) && len(starts)+len(ends) < most; i++ {
		if strings.IndexByte(" .:/#", name[i-1]) >= 0 && name[i] != ' ' {
			starts = append(starts, i)
		}
		if strings.IndexByte("/[(", name[i]) >= 0 || strings.HasPrefix(name[i:], " > ") {
			ends = append(ends, i)
		}
	}
	var spellings []string
	for _, end := range slices.Backward(append(ends, len(name))) {
		for _, start := range starts {
			if start < end {
				spellings = append(spellings, strings.TrimSpace(name[start:end]))
			}
		}
	}
	return spellings
}

// renamedWords returns the identifiers that the changed source has lost, and those that it has gained.
func (p Project) renamedWords(sorted Sorted) (gone, added map[string]bool) {
	gone, added = map[string]bool{}, map[string]bool{}
	names := git.Paths(sorted.Source)
	for _, mixed := range sorted.Mixed {
		names = append(names, mixed.Path)
	}
	for _, name := range names {
		if declarationOf(name) != nil {
			addIdentifiers(gone, name, p.Old(name))
			addIdentifiers(added, name, p.New(name))
		}
	}
	for word := range gone {
		if added[word] {
			delete(gone, word)
			delete(added, word)
		}
	}
	return gone, added
}

func addIdentifiers(words map[string]bool, name string, text []byte) {
	if isRust(name) {
		if h, fits := splitRust(text); fits {
			text = []byte(h.source)
		}
	}
	for _, word := range identifier().FindAll(text, -1) {
		if !isValue().Match(word) {
			words[string(word)] = true
		}
	}
}

var (
	identifier = lazy.Regexp(`\b[A-Za-z_]\w*`)
	isValue    = lazy.Regexp(`^(?i:true|false|nil|null|none|some|ok|err|undefined|not)$`)
	token      = lazy.Regexp(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S`)

	quoted     = `(?:"([^"\n]+)"|'([^'\n]+)'|` + "`([^`$\n]+)`)"
	goTest     = lazy.Regexp(`^func ((?:Test|Fuzz|Example)\w*)\(`)
	pythonTest = lazy.Regexp(`^\s*(?:async )?def (test\w*)\(`)
	scriptTest = lazy.Regexp(`^\s*(?:await )?(?:t\.|Deno\.)?[xf]?(?:test|it|specify)(?:\.\w+)*\(\s*` + quoted)
	rubyTest   = lazy.Regexp(`^\s*(?:x?(?:it|specify|test)[ (]\s*` + quoted + `|def (test_\w+))`)
	rustTest   = lazy.Regexp(`\bfn (\w+)\(`)
	methodTest = lazy.Regexp(`\b(?:void|fun|func|function|Task) (\w+)\(`)
	testMark   = lazy.Regexp(`(?:#\[|@|\[)[\w:]*(?:[Tt]est|Fact|Theory)`)
)

// declarationOf returns the pattern of a test's first line in a file's language, or nil.
func declarationOf(name string) func(line string) []int {
	switch path.Ext(name) {
	case ".go":
		return goTest().FindStringSubmatchIndex
	case ".py":
		return pythonTest().FindStringSubmatchIndex
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return scriptTest().FindStringSubmatchIndex
	case ".rb":
		return rubyTest().FindStringSubmatchIndex
	case ".rs":
		return rustTest().FindStringSubmatchIndex
	case ".java", ".kt", ".swift", ".php", ".cs":
		return methodTest().FindStringSubmatchIndex
	}
	return nil
}

type declaration struct {
	file, name string
	tokens     []string
}

// declarations finds a test by its first line, and takes for its body the lines that are indented under that.
func declarations(file string, text []byte) []declaration {
	find := declarationOf(file)
	if find == nil {
		return nil
	}
	needsMark := isOneOf(path.Ext(file), ".rs .java .kt .swift .php .cs")
	lines := strings.Split(string(withoutBOM(text)), "\n")
	var found []declaration
	for i, line := range lines {
		match := find(line)
		if match == nil {
			continue
		}
		start, end := firstGroup(match)
		name := line[start:end]
		head := attributesAbove(lines, i) + line[:start]
		if needsMark && !testMark().MatchString(head) && (isRust(file) || !strings.HasPrefix(name, "test")) {
			continue
		}
		if name != "TestMain" {
			body := head + line[end:] + "\n" + indentedBelow(lines, i)
			found = append(found, declaration{file, name, token().FindAllString(body, -1)})
		}
	}
	return found
}

func firstGroup(match []int) (start, end int) {
	group := 2
	for match[group] < 0 {
		group += 2
	}
	return match[group], match[group+1]
}

func attributesAbove(lines []string, i int) string {
	first := i
	for first > 0 && isAttribute(strings.TrimSpace(lines[first-1])) {
		first--
	}
	return strings.Join(lines[first:i], "\n") + "\n"
}

func isAttribute(line string) bool {
	opens := strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#[") || strings.HasPrefix(line, "[")
	return opens && !strings.HasSuffix(line, "}")
}

func indentedBelow(lines []string, i int) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	end := i + 1
	for end < len(lines) {
		bare := strings.TrimSpace(lines[end])
		if bare != "" && bare != "{" && indent(lines[end]) <= indent(lines[i]) {
			break
		}
		end++
	}
	return strings.Join(lines[i+1:end], "\n")
}
