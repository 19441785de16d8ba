package main

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const module = "github.com/notch/notch/"

// TestImportsRunOneWay holds the source to the table in docs/architecture.md: each package stands in it, and imports
// only those that follow it there.
func TestImportsRunOneWay(t *testing.T) {
	order := mappedPackages(t)
	unseen := slices.Clone(order)
	for _, name := range sourcesLike(t, "{bench,cmd,hooks,internal,ndjson,state}/**/*.go") {
		importer := mapName(path.Dir(name))
		if !slices.Contains(order, importer) {
			t.Errorf("%s: package %s is not on the map", name, importer)
		}
		unseen = slices.DeleteFunc(unseen, func(other string) bool { return other == importer })
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			folder, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && slices.Index(order, mapName(folder)) < slices.Index(order, importer) {
				t.Errorf("%s imports %s, which comes before %s on the map", name, folder, importer)
			}
		}
	}
	if len(unseen) > 0 {
		t.Errorf("the map names packages that have no source: %v", unseen)
	}
}

// mappedPackages returns the names in the second column of the table of packages, in order.
func mappedPackages(t *testing.T) []string {
	_, table, found := strings.Cut(pagesLike(t, "docs/architecture.md")["docs/architecture.md"].prose, "| Under |")
	if !found {
		t.Fatal("docs/architecture.md has no table of packages")
	}
	table, _, _ = strings.Cut(table, "\n\n")
	var names []string
	for row := range strings.Lines(table) {
		if cells := strings.Split(row, "|"); len(cells) > 2 {
			for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(cells[2], -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// mapName returns the name under which a folder stands on the map. A package's own subpackages share its place.
func mapName(folder string) string {
	for _, top := range []string{"cmd/", "state/", "internal/"} {
		folder = strings.TrimPrefix(folder, top)
	}
	name, _, _ := strings.Cut(folder, "/")
	return name
}

// sourcesLike returns the Go files that match a pattern, less the tests, by their paths from the root.
func sourcesLike(t *testing.T, pattern string) []string {
	names, err := doublestar.Glob(os.DirFS(root), pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no file is like %s: %v", pattern, err)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}
