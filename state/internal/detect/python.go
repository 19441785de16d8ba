package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
)

func pythonProject(f folder) *project {
	tests := f.glob("{test_*,*_test,test,tests}.py", "{test,tests}/**/{test_*,*_test}.py")
	if len(tests) == 0 {
		tests = slices.DeleteFunc(f.glob("*/{test,tests}/test_*.py", "*/test_*.py"), func(name string) bool {
			top, _, _ := strings.Cut(name, "/")
			return !f.has(path.Join(top, "__init__.py"))
		})
	}
	manifest := f.first("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "manage.py", "Pipfile",
		"requirements.txt")
	if manifest == "" && len(tests) == 0 {
		return nil
	}
	p := &project{folder: f, kind: "Python", guessed: manifest == ""}
	runner := pythonRunner(f, tests)
	linters := pythonLinters(f)
	var tools []string
	if strings.Contains(runner, "pytest") {
		tools = append(tools, "pytest")
	}
	for _, l := range linters {
		tools = append(tools, l.tool)
	}
	env := pythonEnvironment(f, tools)
	for _, l := range linters {
		p.add(l.check, env.run(l.tool)+l.tool+l.arguments, l.sign)
	}
	if runner != "" {
		test := env.python(f, runner)
		p.add(evidence.CheckTest, test, cmp.Or(append(tests, manifest)...))
		for _, suite := range wideSuites() {
			p.add(suite, pythonSuite(f, suite, test, runner), suiteSign(suite))
		}
		p.builds = func(dir string) bool { return strings.Contains(runner, "pytest") && env.collects(f, dir) }
	}
	if len(p.checks) > 0 {
		p.add(evidence.CheckSetup, env.setup, env.sign)
	}
	return p
}

// pythonLinter is a tool that the project has set up, and the file that shows it.
type pythonLinter struct {
	check                 evidence.CheckName
	tool, arguments, sign string
}

func pythonLinters(f folder) []pythonLinter {
	sign := func(tool, files string) string {
		settings := cmp.Or(f.first(files),
			f.mentioning("[tool."+tool, "pyproject.toml"),
			f.mentioning("["+tool+"]", "setup.cfg", "tox.ini"))
		if settings != "" || !isRequired(f, tool) {
			return settings
		}
		return f.root().mentioning(tool, toolConfigPatterns()...)
	}
	sources := " ."
	if f.mentioning("files", "{,.}mypy.ini") != "" || readPyproject(f).namesMypyTargets() {
		sources = ""
	} else if f.first("src/*.py", "src/*/*.py") != "" {
		sources = " src"
	}
	var linters []pythonLinter
	for _, l := range []pythonLinter{
		// A setting may have ruff fix what it finds.
		{evidence.CheckLint, "ruff", " check --no-fix .", sign("ruff", "{,.}ruff.toml")},
		{evidence.CheckLint, "flake8", "", sign("flake8", ".flake8")},
		{Typecheck, "mypy", sources, sign("mypy", "{,.}mypy.ini")},
		{Typecheck, "pyright", "", sign("pyright", "pyrightconfig.json")},
	} {
		// The settings of flake8 and pyright are often there for an editor alone.
		isWanted := l.tool == "ruff" || l.tool == "mypy" || isRequired(f, l.tool)
		isTaken := slices.ContainsFunc(linters, func(other pythonLinter) bool { return other.check == l.check })
		if l.sign != "" && isWanted && !isTaken {
			linters = append(linters, l)
		}
	}
	return linters
}

func isRequired(f folder, tool string) bool {
	return readPyproject(f).declares(tool) || f.mentioning(tool, "*requirements*.txt", "requirements/*.txt") != ""
}

// pythonRunner returns the interpreter's arguments, or "" when nothing points to a runner.
func pythonRunner(f folder, tests []string) string {
	const pytest = "-m pytest -p no:cacheprovider"
	switch {
	case namesPytest(f):
		return pytest
	case strings.Contains(f.read("manage.py"), "django"):
		return "manage.py test"
	case len(tests) == 0:
		return ""
	case slices.ContainsFunc(tests, func(name string) bool { return needsPytest(f.read(name)) }):
		return pytest
	}
	// A file that only has a test's name may be any script.
	tests = slices.DeleteFunc(tests, func(name string) bool {
		source := f.read(name)
		return !strings.Contains(source, "unittest") && !strings.Contains(source, "TestCase")
	})
	if len(tests) == 0 {
		return ""
	}
	return "-m unittest discover" + discoverFlags(f, tests[0])
}

func namesPytest(f folder) bool {
	if f.has("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py") {
		return true
	}
	names := f.glob("{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,*requirements*.txt}", "requirements/*.txt")
	return slices.ContainsFunc(names, func(name string) bool {
		return f.hasLine(name, func(line string) bool {
			return !strings.HasPrefix(line, "#") &&
				strings.Contains(strings.ReplaceAll(line, ".pytest_cache", ""), "pytest")
		})
	})
}

// needsPytest reports whether source has tests that unittest would fail on or pass over.
func needsPytest(source string) bool {
	for line := range strings.Lines(source) {
		for _, sign := range []string{"import pytest", "from pytest", "def test_", "async def test_"} {
			if strings.HasPrefix(line, sign) {
				return true
			}
		}
		if strings.HasPrefix(line, "class Test") && !strings.Contains(line, "(") &&
			!strings.Contains(source, "TestCase") {
			return true
		}
	}
	return false
}

// discoverFlags points unittest at a test file that it would not find by
// default: it enters only packages, and takes only test*.py.
func discoverFlags(f folder, test string) string {
	var flags string
	for dir := path.Dir(test); dir != "."; dir = path.Dir(dir) {
		if !f.has(path.Join(dir, "__init__.py")) {
			flags = " -s " + shell.Quote(dir)
			break
		}
	}
	if !strings.HasPrefix(path.Base(test), "test") {
		flags += " -p '*test*.py'"
	}
	return flags
}
