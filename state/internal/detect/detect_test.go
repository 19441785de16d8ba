package detect

import (
	"fmt"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/notch/notch/state/internal/config"
)

type files map[string]string

func (f files) detect(within string) Detected {
	project := fstest.MapFS{}
	for name, content := range f {
		project[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o755}
	}
	return Checks(project, within)
}

func script(test string) string { return `{"scripts": {"test": "` + test + `"}}` }

// both is how two commands of one check are joined.
func both(first, second string) string {
	return "s=0; " + first + " || s=$?; " + second + " || s=$?; exit $s"
}

const (
	python   = "PYTHONDONTWRITEBYTECODE=1 python3 "
	pytest   = "-m pytest -p no:cacheprovider"
	unittest = "import unittest\n"
)

func TestDetectTestCommand(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing":        {files{"README.md": ""}, ""},
		"Go":             {files{"go.mod": "", "Makefile": "test:", "requirements.txt": "mkdocs"}, "go test ./..."},
		"Go workspace":   {files{"go.work": "use ./a", "a/go.mod": ""}, "go test $(go list -m -f '{{.Path}}/...')"},
		"Rust":           {files{"Cargo.toml": "[package]"}, "cargo test"},
		"Rust workspace": {files{"Cargo.toml": "[workspace]\r\n"}, "cargo test --workspace"},
		"two languages":  {files{"go.mod": "", "package.json": script("jest")}, both("go test ./...", "npm test")},

		"npm, with a BOM": {files{"package.json": "\uFEFF" + script("vitest")}, "npm test"},
		"pnpm":            {files{"package.json": script("jest"), "pnpm-lock.yaml": ""}, "pnpm test"},
		"bun":             {files{"package.json": script("jest"), "bun.lock": ""}, "bun run test"},
		"placeholder":     {files{"package.json": script(`echo \"Error: no test specified\" && exit 1`)}, ""},
		"broken manifest": {files{"package.json": "{"}, ""},
		"react-scripts":   {files{"package.json": script("react-scripts test")}, "CI=true npm test"},
		"jest watching": {
			files{"package.json": script("jest --watchAll")}, "npm test -- --watch=false --watchAll=false",
		},
		"jest's workers":  {files{"package.json": script("jest -w 2")}, "npm test"},
		"vitest watching": {files{"package.json": script("vitest watch"), "yarn.lock": ""}, "yarn test --run"},
		"Angular":         {files{"package.json": script("ng test")}, "npm test -- --watch=false"},
		"unstoppable":     {files{"package.json": script("node --test --watch")}, ""},
		"a script for CI": {
			files{"package.json": `{"scripts": {"test": "mocha -w", "test:ci": "mocha"}}`}, "npm run test:ci",
		},
		"npm workspaces": {
			files{"package.json": `{"workspaces": ["./p/*"]}`, "p/a/package.json": script("jest")},
			"npm test --workspaces --if-present",
		},
		"untested members": {files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": "{}"}, ""},
		"pnpm workspaces": {
			files{"package.json": "{}", "pnpm-workspace.yaml": "packages: [apps/*]", "apps/a/package.json": script("jest")},
			"pnpm -r --no-bail test",
		},

		"pytest named":     {files{"pyproject.toml": "[tool.pytest.ini_options]"}, python + pytest},
		"pytest functions": {files{"tests/unit/test_a.py": "def test_a(): pass"}, python + pytest},
		"uv": {
			files{"pyproject.toml": "[dependency-groups]\ndev = ['pytest']", "uv.lock": ""},
			"PYTHONDONTWRITEBYTECODE=1 uv run python " + pytest,
		},
		"poetry": {
			files{"pytest.ini": "", "poetry.lock": ""}, "PYTHONDONTWRITEBYTECODE=1 poetry run python " + pytest,
		},
		"src layout": {
			files{"pytest.ini": "", "src/a/b.py": ""}, "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=src python3 " + pytest,
		},
		"unittest": {files{"test_a.py": unittest}, python + "-m unittest discover"},
		"tests package": {
			files{"a/__init__.py": "", "a/tests/__init__.py": "", "a/tests/test_a.py": unittest},
			python + "-m unittest discover",
		},
		"tests folder": {
			files{"tests/a_test.py": unittest}, python + "-m unittest discover -s tests -p '*test*.py'",
		},
		"Django":            {files{"manage.py": "import django"}, python + "manage.py test"},
		"another manage.py": {files{"manage.py": "import click"}, ""},
		"a mere script":     {files{"test.py": "print(1)"}, ""},
		"a pytest comment":  {files{"pyproject.toml": "# no pytest\nexclude = ['.pytest_cache']"}, ""},

		"make":             {files{"package.json": "{}", "Makefile": "all:\n\tcc\ncheck test: all\n"}, "make test"},
		"no target called": {files{"Makefile": ".PHONY: test\ntest := 1\nunit-test:\n\techo test: x\n# test:\n"}, ""},

		"one level down": {
			files{"my app/go.mod": "", "examples/go.mod": "", ".cache/go.mod": ""}, "cd 'my app' && go test ./...",
		},
		"two below": {
			files{"-a/go.mod": "", "b/Cargo.toml": ""},
			both("(cd ./-a && go test ./...)", "(cd b && cargo test)"),
		},
		"untested root": {files{"package.json": "{}", "api/go.mod": ""}, "cd api && go test ./..."},
	} {
		if got := c.files.detect(".").Checks.Test; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDetectPrefersTheRootAndThenWithin(t *testing.T) {
	project := files{"a/go.mod": "", "b/c/Cargo.toml": ""}
	all := both("(cd a && go test ./...)", "(cd b/c && cargo test)")
	for within, want := range map[string]string{
		"b/c": "cd b/c && cargo test", "b/c/src": "cd b/c && cargo test", "docs": all, "../b": all,
	} {
		if got := project.detect(within).Checks.Test; got != want {
			t.Errorf("within %s: got %q, want %q", within, got, want)
		}
	}
	project["Makefile"] = "test:"
	if got := project.detect("b/c").Checks.Test; got != "make test" {
		t.Errorf("with a project at the root: got %q", got)
	}
}

func TestDetectSetup(t *testing.T) {
	const needy = `{"devDependencies": {"a": "1"}}`
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"package.json": "{}", "package-lock.json": ""}, ""},
		{files{"package.json": needy}, "npm install --no-package-lock"},
		{files{"package.json": needy, "package-lock.json": ""}, "npm ci"},
		{
			files{"package.json": needy, "package-lock.json": "", ".gitignore": "/package-lock.json\n"},
			"npm install --no-package-lock",
		},
		{files{"package.json": needy, "package-lock.json": `{"packages": {"": ` + needy + `}}`}, "npm ci"},
		{files{"package.json": needy, "package-lock.json": `{"packages": {"": {}}}`}, "npm install --no-save"},
		{files{"package.json": needy, "yarn.lock": ""}, "yarn install --frozen-lockfile"},
		{files{"package.json": needy, "yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable"},
		{
			files{"package.json": `{"packageManager": "pnpm@10.0.0", "dependencies": {"a": "1"}}`},
			"pnpm install --no-lockfile",
		},
		{files{"Cargo.toml": ""}, "cargo fetch"},
		{files{"Cargo.toml": "", "Cargo.lock": ""}, ""},
	} {
		if got := c.files.detect(".").Checks.Setup; got != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestDetectJoinsLanguagesAndLeavesOutWhatRewrites(t *testing.T) {
	got := files{
		"go.mod": "", "go.work": "",
		"package.json": `{"scripts": {"test": "vitest run", "lint": "eslint --fix .", ` +
			`"format": "prettier -w .", "build": "tsc"}}`,
	}.detect(".")
	want := config.Checks{
		Test: both("go test ./...", "npm test"), Lint: "go vet ./...",
		Build: both("go build -o /dev/null ./...", "npm run build"),
	}
	if !reflect.DeepEqual(got.Checks, want) || fmt.Sprint(got.Kinds, got.Nested) != "[Go Node] [go.work vitest]" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if why := got.Why["test"]; why != "go.work; the test script" {
		t.Errorf("the test command is said to come from %q", why)
	}
}
