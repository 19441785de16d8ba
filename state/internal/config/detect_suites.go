package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// addE2E fills in what the folder says about end-to-end tests in any language.
func (d *Detected) addE2E(f folder) {
	if d.Checks.E2E == "" && len(f.glob("playwright.config.*")) > 0 {
		d.Checks.E2E = "npx --no-install playwright test"
	}
	if names := f.glob("docker-compose.test.{yml,yaml}"); d.Checks.E2ESetup == "" && len(names) > 0 {
		compose := "docker compose -f " + names[0]
		d.Checks.E2ESetup = compose + " up -d --wait"
		d.Checks.E2ETeardown = compose + " down -v"
	}
}

// integrationPaths returns the entries of tests/ that are named integration*
// and are, or hold, a file that matches the pattern.
func integrationPaths(f folder, pattern string) (files, folders []string) {
	for _, name := range f.glob("tests/integration*/**/" + pattern) {
		folders = union(folders, []string{path.Join(strings.SplitN(name, "/", 3)[:2]...)})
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

// addNodeSuites adds the scripts for the slower tests, and the one that starts a server.
func (d *Detected) addNodeSuites(tool string, m manifest) {
	unattended := func(name string) string {
		if script := m.Scripts[name]; commandText(script) == "" || watches(script) || hasWord(script, "open", "--ui") {
			return ""
		}
		return tool + " run " + name
	}
	d.Checks.Integration = unattended("test:integration")
	d.Checks.E2E = unattended("test:e2e")
	frameworks := []string{"express", "fastify", "koa", "hono", "restify", "@hapi/hapi", "@nestjs/core"}
	serves := slices.ContainsFunc(frameworks, func(name string) bool { return m.Dependencies[name] != "" })
	if serves && commandText(m.Scripts["start"]) != "" {
		d.Smoke.Start = tool + " start"
	}
}
