package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// wideSuites are the tests that a project keeps apart, in folders, scripts and rules that are named after the check.
func wideSuites() []evidence.CheckName {
	return []evidence.CheckName{evidence.CheckIntegration, evidence.CheckE2E}
}

// suiteNames returns what a script or a rule that runs the suite may be called.
func suiteNames(suite evidence.CheckName) []string {
	name := string(suite)
	return []string{"test:" + name, "test-" + name, name + "-test", name + "-tests", name}
}

func suiteSign(suite evidence.CheckName) string { return "tests/" + string(suite) + "*" }

// addSuites adds what the folder says about those tests in any language, unless one of the projects has it.
func (p *project) addSuites(projects []*project) {
	lacks := func(name evidence.CheckName) bool {
		return !slices.ContainsFunc(projects, func(other *project) bool { return other.command(name) != "" })
	}
	if file := p.first("playwright.config.*"); file != "" && lacks(evidence.CheckE2E) {
		p.add(evidence.CheckE2E, "npx --no-install playwright test", file)
	}
	for _, suite := range wideSuites() {
		if rule, found := findRule(p.folder, suiteNames(suite)...); found && lacks(suite) {
			p.add(suite, rule.command(), rule.sign())
		}
	}
	if file := p.first("docker-compose.test.{yml,yaml}"); file != "" && lacks(evidence.E2ESetup) {
		compose := "docker compose -f " + file
		p.add(evidence.E2ESetup, compose+" up -d --wait", file)
		p.add(evidence.E2ETeardown, compose+" down -v", file)
	}
}

// suitePaths returns the entries of tests/ that are named after the suite
// and are, or hold, a file that matches the pattern.
func suitePaths(f folder, suite evidence.CheckName, pattern string) (files, folders []string) {
	for _, name := range f.glob(suiteSign(suite) + "/**/" + pattern) {
		folders = sets.Union(folders, []string{path.Join(strings.SplitN(name, "/", 3)[:2]...)})
	}
	files = slices.DeleteFunc(f.glob("tests/"+pattern), func(name string) bool {
		return !strings.HasPrefix(name, "tests/"+string(suite))
	})
	return files, folders
}

// goSuite sets the build tags that such tests often hide behind.
func goSuite(f folder, suite evidence.CheckName) string {
	files, folders := suitePaths(f, suite, "*_test.go")
	var packages []string
	if len(files) > 0 {
		packages = append(packages, "./tests")
	}
	for _, dir := range folders {
		packages = append(packages, "./"+dir+"/...")
	}
	tags := sets.Union([]string{string(suite)}, []string{string(evidence.CheckIntegration)})
	return withArguments("go test -tags "+strings.Join(tags, ","), packages)
}

// pythonSuite narrows test, which ends in runner, to the suite.
func pythonSuite(f folder, suite evidence.CheckName, test, runner string) string {
	files, folders := suitePaths(f, suite, "{test_*,*_test}.py")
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

// nodeSuite runs the suite's files that are written for Node's own runner. Some versions of it take no folder, and
// others no pattern.
func nodeSuite(f folder, suite evidence.CheckName) string {
	const pattern = "*.test.{js,mjs,cjs}"
	sign := suiteSign(suite)
	inSuite := slices.Concat(f.glob(sign+"/**/"+pattern), f.glob("tests/"+string(suite)+pattern))
	isForeign := func(name string) bool { return !strings.Contains(f.read(name), "node:test") }
	if len(inSuite) == 0 || slices.ContainsFunc(inSuite, isForeign) {
		return ""
	}
	return "find " + sign + " -name '*.test.*js' -exec node --test {} +"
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
