package main

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var extendAPI = flag.Bool("extend-api", false, "add what is new to testdata/api.txt and testdata/json.txt")

// TestAPIOnlyGrows holds the public packages to testdata/api.txt, which has a line for each promised name.
func TestAPIOnlyGrows(t *testing.T) {
	var exported []string
	for _, name := range sourcesLike(t, "{hooks,hooks/host,ndjson,state}/*.go") {
		for _, declaration := range exportsOf(t, name) {
			for _, line := range declared(declaration) {
				exported = append(exported, path.Dir(name)+": "+line)
			}
		}
	}
	requireOnlyGrown(t, "api.txt", exported)
}

// TestJSONOnlyGrows holds the replies to testdata/json.txt, which has a line for each field and each error code.
func TestJSONOnlyGrows(t *testing.T) {
	var lines []string
	embedders := map[string][]string{}
	for _, name := range sourcesLike(t, "{hooks,hooks/host,state/*,state/internal/{reply,describe}}/*.go") {
		for _, declaration := range exportsOf(t, name) {
			lines = append(lines, inJSON(declaration, embedders)...)
		}
	}
	for _, line := range lines {
		owner, field, _ := strings.Cut(line, " ")
		for _, outer := range embedders[owner] {
			lines = append(lines, outer+" "+field)
		}
	}
	requireOnlyGrown(t, "json.txt", lines)
}

// requireOnlyGrown fails unless the record under testdata has exactly these lines. -extend-api lets it gain some.
func requireOnlyGrown(t *testing.T, name string, lines []string) {
	record := filepath.Join(root, "testdata", name)
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	for _, line := range promised {
		if !slices.Contains(lines, line) {
			t.Errorf("programs rely on this, and it is gone or changed: %s", line)
		}
	}
	if *extendAPI && !t.Failed() {
		if err := os.WriteFile(record, []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range lines {
		if !slices.Contains(promised, line) {
			t.Errorf("to promise this for good, run this test with -extend-api: %s", line)
		}
	}
}

func exportsOf(t *testing.T, name string) []ast.Decl {
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	ast.FileExports(file)
	return file.Decls
}

var jsonName = regexp.MustCompile(`json:"(\w+)`)

// inJSON returns "TYPE FIELD" for each JSON field that a declaration has, and "code CODE" for each error code.
// It adds TYPE to the embedders of any counts that it embeds, whose fields were promised as its own.
func inJSON(declaration ast.Decl, embedders map[string][]string) (lines []string) {
	var owner string
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return false
		case *ast.TypeSpec:
			owner = node.Name.Name
		case *ast.Field:
			if kind := types.ExprString(node.Type); node.Names == nil && strings.HasSuffix(kind, "Counts") {
				embedded := kind[strings.LastIndex(kind, ".")+1:]
				embedders[embedded] = append(embedders[embedded], owner)
			}
			if node.Tag != nil && jsonName.MatchString(node.Tag.Value) {
				lines = append(lines, owner+" "+jsonName.FindStringSubmatch(node.Tag.Value)[1])
			}
		case *ast.ValueSpec:
			if kind, named := node.Type.(*ast.Ident); named && kind.Name == "Code" {
				lines = append(lines, "code "+strings.Trim(types.ExprString(node.Values[0]), `"`))
			}
		}
		return true
	})
	return lines
}

func declared(declaration ast.Decl) (lines []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		receiver := strings.TrimPrefix(typesOf(d.Recv), "*")
		if d.Recv == nil || ast.IsExported(receiver) {
			name := strings.TrimPrefix(receiver+"."+d.Name.Name, ".")
			lines = append(lines, "func "+name+"("+typesOf(d.Type.Params)+") ("+typesOf(d.Type.Results)+")")
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range s.Names {
					lines = append(lines, d.Tok.String()+" "+name.Name)
				}
			case *ast.TypeSpec:
				lines = append(lines, typeLines(s)...)
			}
		}
	}
	return lines
}

// typeLines gives each field of a struct a line, so that a struct may gain one. An alias may come to lead elsewhere.
func typeLines(spec *ast.TypeSpec) []string {
	head := "type " + spec.Name.Name
	if spec.Assign.IsValid() {
		return []string{head}
	}
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{head + " " + types.ExprString(spec.Type)}
	}
	lines := []string{head + " struct"}
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Names == nil {
			lines = append(lines, head+" embeds "+kind)
		}
		for _, name := range field.Names {
			lines = append(lines, head+"."+name.Name+" "+kind)
		}
	}
	return lines
}

// typesOf leaves the parameters' names out, which a caller never sees.
func typesOf(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var kinds []string
	for _, field := range fields.List {
		kinds = append(kinds, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(kinds, ", ")
}
