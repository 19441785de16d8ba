package main

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var extendAPI = flag.Bool("extend-api", false, "add what is newly exported to testdata/api.txt")

// TestAPIOnlyGrows holds the public packages to testdata/api.txt, which has a line for each name that is promised for good.
func TestAPIOnlyGrows(t *testing.T) {
	record := filepath.Join(root, "testdata", "api.txt")
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	var exported []string
	for _, folder := range []string{"hooks", "hooks/host", "ndjson", "state"} {
		exported = append(exported, exportsOf(t, folder)...)
	}
	slices.Sort(exported)
	for _, line := range promised {
		if _, kept := slices.BinarySearch(exported, line); !kept {
			t.Errorf("programs rely on this, and it is gone or changed: %s", line)
		}
	}
	if *extendAPI && !t.Failed() {
		if err := os.WriteFile(record, []byte(strings.Join(exported, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) {
			t.Errorf("to promise this for good, run this test with -extend-api: %s", line)
		}
	}
}

func exportsOf(t *testing.T, folder string) []string {
	names, _ := filepath.Glob(filepath.Join(root, folder, "*.go"))
	var lines []string
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range declared(declaration) {
				lines = append(lines, folder+": "+line)
			}
		}
	}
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

// typeLines gives each field of a struct a line, with its JSON name, so that a struct may gain one.
func typeLines(spec *ast.TypeSpec) []string {
	head := "type " + spec.Name.Name
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{head + " " + types.ExprString(spec.Type)}
	}
	lines := []string{head + " struct"}
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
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
