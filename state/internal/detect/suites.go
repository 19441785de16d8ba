package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
)

const integrationTests = "tests/integration*"

// addE2E adds what the folder says about end-to-end tests in any language, unless one of the projects has it.
func (p *project) addE2E(projects []*project) {
	lacks := func(name flow.CheckName) bool {
		return !slices.ContainsFunc(projects, func(other *project) bool { return other.command(name) != "" })
	}
	if file := p.first("playwright.config.*"); file != "" && lacks(flow.CheckE2E) {
		p.add(flow.CheckE2E, "npx --no-install playwright test", file)
	}
	if file := p.first("docker-compose.test.{yml,yaml}"); file != "" && lacks(flow.E2ESetup) {
		compose := "docker compose -f " + file
		p.add(flow.E2ESetup, compose+" up -d --wait", file)
		p.add(flow.E2ETeardown, compose+" down -v", file)
	}
}

// integrationPaths returns the entries of tests/ that are named integration*
// and are, or hold, a file that matches the pattern.
func integrationPaths(f folder, pattern string) (files, folders []string) {
	for _, name := range f.glob("tests/integration*/**/" + pattern) {
		folders = sets.Union(folders, []string{path.Join(strings.SplitN(name, "/", 3)[:2]...)})
	}
	files = slices.DeleteFunc(f.glob("tests/"+pattern), func(name string) bool {
		return !strings.HasPrefix(name, "tests/integration")
	})
	return files, folders
}

// goIntegration sets the build tag that such tests often hide behind.
func goIntegration(f folder) string {
	files, folders := integrationPaths(f, "*_test.go")
	var packages []string
	if len(files) > 0 {
		packages = append(packages, "./tests")
	}
	for _, dir := range folders {
		packages = append(packages, "./"+dir+"/...")
	}
	return withArguments("go test -tags integration", packages)
}

// pythonIntegration narrows test, which ends in runner, to the integration tests.
func pythonIntegration(f folder, test, runner string) string {
	files, folders := integrationPaths(f, "{test_*,*_test}.py")
	switch {
	case strings.Contains(runner, "pytest"):
		return withArguments(test, append(files, folders...))
	case !strings.Contains(runner, "unittest"):
		return withArguments(test, folders)
	}
	unittest := strings.TrimSuffix(test, runner) + "-m unittest"
	return cmp.Or(
		withArguments(unittest+" discover -p '*test*.py' -s", folders[:min(1, len(folders))]),
		withArguments(unittest, files))
}

// withArguments returns "" when there are none.
func withArguments(command string, arguments []string) string {
	if len(arguments) == 0 {
		return ""
	}
	for _, argument := range arguments {
		command += " " + shell.Quote(argument)
	}
	return command
}
