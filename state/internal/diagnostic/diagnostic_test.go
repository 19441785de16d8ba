package diagnostic

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(output string) Report {
	reader := NewReader("/project")
	for line := range strings.Lines(output) {
		reader.Line(strings.TrimRight(line, " \n"))
	}
	return reader.Report()
}

func TestRealOutput(t *testing.T) {
	colours := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	positions := regexp.MustCompile(`(?m)(\.\w+[:(]|line |^  )(\d)`)
	for tool, want := range map[string]struct {
		count int
		first string
	}{
		"clippy":        {3, "src/lib.rs: error: unused variable: `x`"},
		"eslint":        {4, "a.js: error Unexpected var, use let or const instead no-var"},
		"gcc":           {2, "src/a.c: error: too many arguments to function ‘f’"},
		"go-vet":        {1, `a.go: fmt.Printf format %d has arg "x" of wrong type string`},
		"golangci-lint": {2, "a.go: Error return value of `os.Remove` is not checked (errcheck)"},
		"mypy":          {2, `a.py: error: Incompatible return value type (got "int", expected "str") [return-value]`},
		"ruff":          {4, "a.py: I001 [*] Import block is un-sorted or un-formatted"},
		"ruff-concise":  {4, "a.py: I001 [*] Import block is un-sorted or un-formatted"},
		"tsc":           {3, "a.ts: error TS2322: Type 'string' is not assignable to type 'number'."},
		"tsc-pretty":    {3, "a.ts: error TS2322: Type 'string' is not assignable to type 'number'."},
	} {
		data, err := os.ReadFile("testdata/" + tool + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		output := colours.ReplaceAllString(string(data), "")
		base := read(output)
		if len(base.Found) != want.count || base.Found[0].String() != want.first || len(base.Trouble) > 0 {
			t.Errorf("%s: got %+v", tool, base)
		}
		shifted := positions.ReplaceAllString(output, "${1}1$2")
		if added, known := read(shifted).Added(base); shifted == output || len(added) > 0 || !known {
			t.Errorf("%s with its lines shifted: added %v, known %t", tool, added, known)
		}
		if added, known := read(output + output).Added(base); !slices.Equal(added, base.Found) || !known {
			t.Errorf("%s twice: added %v, known %t", tool, added, known)
		}
	}
}

func TestAdded(t *testing.T) {
	const a, b = "a.js:1:1: unexpected var\n", "lib/b c.js:7: unexpected var\n"
	const unchecked = "a.go:1:1: not checked (errcheck)\n"
	for name, c := range map[string]struct{ base, now, want string }{
		"in another order":      {a + b + "Done in 1.2s\n", b + a + "Done in 950ms\n", "[] true"},
		"one is mended":         {a + b + "2 errors\n", b + "1 error\n", "[] true"},
		"one for another":       {a, b, "[lib/b c.js: unexpected var] true"},
		"another spelling":      {"./" + a, "/project/" + a + "make: *** [lint.mk:3: lint] Error 1\n", "[] true"},
		"a formatter":           {"[warn] a.js\n", "[warn] a.js\n[warn] b.js\n", "[b.js: not formatted] true"},
		"javac under Maven":     {a, a + "[ERROR] /project/A.java:[3,5] no such\n", "[A.java: no such] true"},
		"no known form":         {"broken\n", "broken\n", "[] false"},
		"times are no lines":    {"12:30:45: broken\n", "2026-01-02T12:30:45: broken\n", "[] false"},
		"the linter crashes":    {a, "TypeError: no rule\n", "[] false"},
		"another tool crashes":  {a, a + "Done\nTypeError: no rule\n", "[] false"},
		"a crash right after":   {a, a + "sh: 1: tsc: not found\n", "[] false"},
		"the same crash":        {"fatal: try 1\n" + a, "fatal: try 2\n" + a, "[] true"},
		"go stops at ten":       {a, a + "a.go:9:1: too many errors\n", "[] false"},
		"golangci-lint's three": {strings.Repeat(unchecked, 3), strings.Repeat(unchecked, 3), "[] false"},
		"its limit is off":      {strings.Repeat(unchecked, 4), strings.Repeat(unchecked, 4), "[] true"},
	} {
		if got := fmt.Sprint(read(c.now).Added(read(c.base))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
