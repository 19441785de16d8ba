package testfiles

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/notch/notch/internal/git"
)

type files map[string]string

func (f files) read(name string) []byte {
	if text, found := f[name]; found {
		return []byte(text)
	}
	return nil
}

func projectOf(old, current files) Project {
	p := Project{
		Old: old.read, New: current.read,
		OldPaths: func() []string { return slices.Collect(maps.Keys(old)) },
		IsTest:   func(name string) bool { return strings.Contains(name, "_test.") || strings.HasPrefix(name, "test/") },
	}
	all := maps.Clone(current)
	maps.Copy(all, old)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, was := old[name]
		after, is := current[name]
		if was != is || before != after {
			p.Changes = append(p.Changes, git.Change{Path: name, Created: !was, Deleted: !is})
		}
	}
	return p
}

func sideOf(sorted Sorted) string {
	switch {
	case len(sorted.Tests) == 1:
		return "tests"
	case len(sorted.Source) == 1:
		return "source"
	case len(sorted.Docs) == 1:
		return "docs"
	}
	return "mixed"
}

func TestSortByName(t *testing.T) {
	for want, names := range map[string][]string{
		"tests": {
			"a_test.go", "test/notes.md", "src/__snapshots__/a.js.snap", "pkg/fixtures/a.json", "a.golden", "pytest.ini",
			"web/vitest.config.ts", ".mocharc.yml", ".rspec", "sub/conftest.py", "phpunit.xml.dist", "test-a.js",
			"expected.txt", "sum.expected", "golden/a.json", "a/sum_expected.csv", "fixtures.json",
		},
		"docs": {"README.md", "Readme", "LICENSE", "docs/a.png", "guide/a.rst", "CHANGELOG.txt"},
		"source": {
			"a.go", "docs/conf.py", "readme.py", "requirements.txt", "go.mod", "latest.js", "vite.config.ts",
			"unexpected.json", "expected.go", "snapshots/store.go",
		},
	} {
		for _, name := range names {
			if got := sideOf(projectOf(files{}, files{name: "x"}).Sort(nil, nil)); got != want {
				t.Errorf("%s is %s, not %s", name, got, want)
			}
		}
	}
}

func TestSortByWhatACommandRuns(t *testing.T) {
	old := files{
		"package.json": `{"scripts": {"ok": "npm run inner", "inner": "node ci/ok.js", "loop": "npm run loop"}}`,
		"src/old.py":   "",
	}
	for _, c := range []struct{ command, file, want string }{
		{"sh check.sh", "check.sh", "tests"},
		{"./ci/check", "ci/check", "tests"},
		{"cd web && CI=1 timeout 5s node --import tsx ok.ts arg.js", "web/ok.ts", "tests"},
		{"node ok.js data.js", "data.js", "source"},
		{"node --test a.js b.js", "b.js", "tests"},
		{"node --test checks/", "checks/a.js", "tests"},
		{"node --test 'checks/*.js'", "checks/a.js", "tests"},
		{`bash -c "python3 ci/ok.py"`, "ci/ok.py", "tests"},
		{"python3 -m unittest checks.sums.Cases", "checks/sums.py", "tests"},
		{"uv run pytest -q checks.py::one", "checks.py", "tests"},
		{"npx jest --config=ci.js", "ci.js", "tests"},
		{"npm run ok", "ci/ok.js", "tests"},
		{"go run ./ci/ok", "ci/ok/main.go", "tests"},
		{"node checks/a.js", "checks/helper.js", "tests"},
		{"node tools/a.js", "tools/b.js", "source"},
		{"npm run loop", "a.js", "source"},
		{"pytest src", "src/new.py", "source"},
		{"pytest --doctest-modules calc.py", "calc.py", "source"},
		{"go test ./calc", "calc/calc.go", "source"},
		{"grep -q sub calc.js", "calc.js", "source"},
		{"eslint calc.js && mocha", "calc.js", "source"},
		{"node --check calc.js", "calc.js", "source"},
		{`node -e "require('./calc')" calc.js`, "calc.js", "source"},
		{"sh 'unclosed", "unclosed", "source"},
	} {
		current := maps.Clone(old)
		current[c.file] = "x"
		if got := sideOf(projectOf(old, current).Sort([]string{c.command}, nil)); got != c.want {
			t.Errorf("for `%s`, %s is %s, not %s", c.command, c.file, got, c.want)
		}
	}
}

func TestAFileInWhichARunnerFoundTests(t *testing.T) {
	for text, want := range map[string]string{
		"test('a', () => {})\n":                        "tests",
		"exports.a = 1\n":                              "source",
		"if (import.meta.vitest) {\n  it('a', f)\n}\n": "source",
	} {
		if got := sideOf(projectOf(files{}, files{"a.js": text}).Sort(nil, []string{"a.js"})); got != want {
			t.Errorf("%q is %s, not %s", text, got, want)
		}
	}
}

// Each file has the words SOURCE and TESTS, which stand for what differs in its two halves.
var twoSided = files{
	"package.json":   `{"dependencies": {"a": "SOURCE"}, "scripts": {"start": "SOURCE", "test": "TESTS"}, "jest": {"a": "TESTS"}}`,
	"pyproject.toml": "[project]\nname = 'SOURCE'\n\n[tool.pytest.ini_options] # x\naddopts = [\n'TESTS']\n\n[tool.ruff]\na = 'SOURCE'\n",
	"setup.cfg":      "[tool:pytest]\naddopts = TESTS\n[metadata]\nname = SOURCE\n",
	"Cargo.toml":     "[package]\nname = 'SOURCE'\n[[test]]\nname = 'TESTS'\n",
	"Makefile":       "A := SOURCE\n\ntest: all\n\trun \\\nTESTS\n\nall:\n\tSOURCE\n",
	"src/lib.rs": "fn a<'a>(b: &'a str) -> char { SOURCE; '}' }\n\n#[cfg(test)]\nmod tests {\n    // }\n    #[test]\n" +
		"    fn t() { TESTS(r#\"}\"#, \"\\\"}\") }\n}\n\nfn z() { SOURCE }\n",
}

func TestHalves(t *testing.T) {
	savings := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":   func(text string) string { return "\ufeff" + text },
	}
	for name, template := range twoSided {
		for saving, save := range savings {
			version := func(source, tests string) files {
				return files{name: save(strings.NewReplacer("SOURCE", source, "TESTS", tests).Replace(template))}
			}
			sort := func(source, tests string) Sorted {
				return projectOf(version("s_old", "t_old"), version(source, tests)).Sort(nil, nil)
			}
			got := []string{sideOf(sort("s_new", "t_old")), sideOf(sort("s_old", "t_new")), sideOf(sort("s_new", "t_new"))}
			if !slices.Equal(got, []string{"source", "tests", "mixed"}) {
				t.Errorf("%s, %s: the three changes are %v", name, saving, got)
				continue
			}
			mixed := sort("s_new", "t_new").Mixed[0]
			for _, half := range []struct{ text, source, tests string }{
				{string(mixed.OldTests), "s_new", "t_old"}, {string(mixed.NewTests), "s_old", "t_new"},
			} {
				whole := strings.Count(half.text, half.source) == strings.Count(template, "SOURCE") &&
					strings.Count(half.text, half.tests) == strings.Count(template, "TESTS")
				if !whole {
					t.Errorf("%s, %s: %q is not %s with %s", name, saving, half.text, half.source, half.tests)
				}
			}
		}
	}
}

func TestAManifestKeepsTheOrderOfItsExports(t *testing.T) {
	old := files{"package.json": `{"exports": {"require": "a", "default": "b"}, "scripts": {"test": "x"}}`}
	current := files{"package.json": `{"exports": {"require": "c", "default": "b"}}`}
	text := projectOf(old, current).Sort(nil, nil).Mixed[0].OldTests
	if !json.Valid(text) || !strings.Contains(string(text), `{"require":"c","default":"b"}`) {
		t.Errorf("the old tests on the new source are %s", text)
	}
}

func TestWhatCannotBeSplitIsSource(t *testing.T) {
	for name, text := range (files{"package.json": `{"scripts": null}`, "a/package.json": "[", "a.rs": "#[test] fn a() {"}) {
		if got := sideOf(projectOf(files{}, files{name: text}).Sort(nil, nil)); got != "source" {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestOldTestsChanged(t *testing.T) {
	old := files{"a_test.go": "a", "a.rs": "fn a() {}"}
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"a_test.go", "b", true}, {"b_test.go", "b", false}, {"conftest.py", "b", true}, {"a.go", "b", false},
		{"a.rs", "fn b() {}\n#[test]\nfn t() {}", false},
	} {
		current := maps.Clone(old)
		current[c.file] = c.text
		if got := projectOf(old, current).Sort(nil, nil).OldTestsChanged(); got != c.want {
			t.Errorf("after %s it is %v", c.file, got)
		}
	}
}

func TestDeclarations(t *testing.T) {
	for file, c := range map[string]struct {
		text string
		want []string
	}{
		"a.go":   {"func TestMain(m *M) {}\nfunc helper() {}\nfunc TestA(t *T) {\n}\nfunc ExampleB() {}", []string{"TestA", "ExampleB"}},
		"a.py":   {"class A:\n    def setUp(s): pass\n    async def test_a(s):\n        pass", []string{"test_a"}},
		"a.ts":   {"describe('s', () => {\n  it(\"a's\", f)\n  test.skip(`b`, f)\n  it(`${c}`, f)\n})", []string{"a's", "b"}},
		"a.rb":   {"it 'a' do\nend\ndef test_b\nend", []string{"a", "test_b"}},
		"a.rs":   {"fn test_helper() {}\n#[tokio::test]\nasync fn a() {}\n#[test] fn b() {}\nfn c() {}", []string{"a", "b"}},
		"A.java": {"void help() {}\n@Test\nvoid a() {}\npublic void testB() {}", []string{"a", "testB"}},
	} {
		var got []string
		for _, d := range declarations(file, []byte(c.text)) {
			got = append(got, d.name)
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s declares %q, not %q", file, got, c.want)
		}
	}
}

func TestChangedAndRenamedTests(t *testing.T) {
	test := func(name, body string) string { return "func " + name + "(t *T) {\n\t" + body + "\n}\n\n" }
	p := projectOf(
		files{"a.go": "func unit() bool { return true }", "a_test.go": test("TestSame", "a(1)") + test("TestEdited", "b(1)") +
			test("TestUnit", "unit(1)") + test("TestFlip", "is(unit(), true)")},
		files{"a.go": "func least() bool { return false }", "a_test.go": test("TestEdited", "b(2)") + test("TestSame", "a( 1 )") +
			test("TestLeast", "least(1)") + test("TestFlop", "is(least(), false)") + test("TestCopy", "a(1)")},
	)
	d := p.Declared(p.Sort(nil, nil))
	for name, want := range map[string][2]bool{
		"TestSame/sub": {false, false}, "TestEdited": {true, false}, "TestLeast": {true, false},
		"TestFlop": {true, true}, "TestCopy": {true, true},
	} {
		declared, _ := d.New.Find("", name)
		if got := [2]bool{d.Changed("a_test.go", name), d.IsNew(declared)}; got != want {
			t.Errorf("%s: changed and new are %v, not %v", name, got, want)
		}
	}
}

func TestFindTellsNamesApart(t *testing.T) {
	p := projectOf(files{}, files{"test/a.js": "it('adds', a)\nit('adds zero', b)\nit('reads a/b (twice)', c)\n"})
	index := p.Declared(p.Sort(nil, nil)).New
	for name, want := range map[string]string{
		"sums > adds": "adds", "sums adds zero": "adds zero", "adds > with …": "adds", "adds one": "",
		"io > reads a/b (twice)": "reads a/b (twice)",
	} {
		if got, _ := index.Find("test/a.js", name); got.Name != want {
			t.Errorf("%q is declared as %q, not %q", name, got.Name, want)
		}
	}
}

func TestANewRustModuleIsDeclaredForItsTests(t *testing.T) {
	p := projectOf(files{"src/lib.rs": "fn a() {}\n"}, files{
		"src/lib.rs": "pub mod sums;\nmod plain;\nfn a() {}\n", "src/plain.rs": "fn b() {}\n",
		"src/sums/mod.rs": "pub(crate) mod sub;\n", "src/sums/sub.rs": "fn sub() {}\n#[test]\nfn t() {}\n",
	})
	got := files{}
	for name, text := range p.NewTestsOnOldSource(p.Sort(nil, nil)) {
		got[name] = strings.Join(strings.Fields(string(text)), " ")
	}
	want := files{
		"src/lib.rs": "fn a() {} #[cfg(test)] mod sums;", "src/sums/mod.rs": "#[cfg(test)] mod sub;",
		"src/sums/sub.rs": "#[test] fn t() {}",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the files are %q", got)
	}
}
