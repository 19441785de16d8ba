package config

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

func detectPython(f folder) Detected {
	tests := f.glob("{test_*,*_test,test,tests}.py", "{test,tests}/**/{test_*,*_test}.py")
	if len(tests) == 0 {
		tests = slices.DeleteFunc(f.glob("*/{test,tests}/test_*.py", "*/test_*.py"), func(name string) bool {
			top, _, _ := strings.Cut(name, "/")
			return !f.has(path.Join(top, "__init__.py"))
		})
	}
	manifest := f.has("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt",
		"Pipfile", "pytest.ini", "manage.py")
	if !manifest && len(tests) == 0 {
		return Detected{}
	}
	d := Detected{Kinds: []string{"Python"}}
	runner := pythonRunner(f, tests)
	if runner == "" {
		return d
	}
	// Bytecode left in the tree would make the evidence stale as it is gathered.
	env := "PYTHONDONTWRITEBYTECODE=1 "
	python := "python3"
	switch {
	case f.has("uv.lock"):
		python = "uv run python"
		d.Checks.Setup = "uv sync"
	case f.has("poetry.lock"):
		python = "poetry run python"
		d.Checks.Setup = "poetry install --no-interaction"
	case len(f.glob("src/*.py", "src/*/*.py")) > 0:
		// Otherwise a worktree's tests would import the copy installed from the main checkout.
		env += "PYTHONPATH=src "
	}
	d.Checks.Test = env + python + " " + runner
	d.Checks.Integration = pythonIntegration(f, d.Checks.Test, runner)
	return d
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
