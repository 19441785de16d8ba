package results

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// goFiles finds the file that declares a Go test, which go does not print.
type goFiles struct {
	tree *tree
	// byTest holds the files of the package that was asked about last.
	pkg    string
	byTest map[string]string
	// modules holds each module's folder.
	modules map[string]string
}

// place returns the unit with the file of one of its tests.
func (f *goFiles) place(unit Unit, test string) Unit {
	if f.byTest == nil || f.pkg != unit.Package {
		f.pkg = unit.Package
		f.byTest = f.declared(f.folderOf(unit.Package))
	}
	unit.File = f.byTest[topLevel(test)]
	return unit
}

func (f *goFiles) folderOf(importPath string) string {
	if f.modules == nil {
		f.modules = map[string]string{}
		for _, manifest := range f.tree.find("go.mod") {
			f.modules[moduleOf(f.tree.read(manifest))] = path.Dir(manifest)
		}
	}
	for module := importPath; module != "." && module != "/" && module != ""; module = path.Dir(module) {
		if folder, found := f.modules[module]; found {
			return path.Join(folder, strings.TrimPrefix(importPath, module))
		}
	}
	return ""
}

func (f *goFiles) declared(folder string) map[string]string {
	byTest := map[string]string{}
	if !filepath.IsLocal(folder) {
		return byTest
	}
	entries, _ := os.ReadDir(filepath.Join(f.tree.root, folder))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file := path.Join(folder, entry.Name())
		for _, name := range goTestsIn(f.tree.read(file)) {
			byTest[name] = file
		}
	}
	return byTest
}

func moduleOf(manifest string) string {
	for line := range strings.Lines(manifest) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

// goTestsIn lists the tests that a file declares. It reads lines, so that a file which does not parse has them too.
func goTestsIn(source string) []string {
	var names []string
	for line := range strings.Lines(source) {
		for _, kind := range []string{"Test", "Example", "Fuzz"} {
			rest, found := strings.CutPrefix(line, "func "+kind)
			if rest, _, opens := strings.Cut(rest, "("); found && opens {
				names = append(names, kind+strings.TrimSpace(rest))
			}
		}
	}
	return names
}

// storedGoFlags returns the GOFLAGS that `go env -w` has stored for a command with these variables.
func storedGoFlags(variable func(name string) string) string {
	folder, _ := os.UserConfigDir()
	settings, _ := os.ReadFile(cmp.Or(variable("GOENV"), filepath.Join(folder, "go", "env")))
	for line := range strings.Lines(string(settings)) {
		if flags, found := strings.CutPrefix(line, "GOFLAGS="); found {
			return strings.TrimSpace(flags)
		}
	}
	return ""
}
