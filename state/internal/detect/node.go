package detect

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// manifest is what detection needs of package.json.
type manifest struct {
	PackageManager       string            `json:"packageManager"`
	Scripts              map[string]string `json:"scripts"`
	Dependencies         map[string]string `json:"dependencies"`
	DevDependencies      map[string]string `json:"devDependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
	// Workspaces is a list of patterns, or for yarn perhaps an object.
	Workspaces json.RawMessage `json:"workspaces"`
}

// readManifest fails only on what is not JSON: a field of another type spoils only itself.
func readManifest(f folder, name string) (m manifest, err error) {
	text := f.read(name)
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &m)); broken {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		return m, fmt.Errorf("%s is not valid JSON (line %d: %w)", path.Join(f.dir, name), line, syntax)
	}
	return m, nil
}

func (m manifest) packages() []string {
	names := slices.Collect(maps.Keys(m.Dependencies))
	names = slices.AppendSeq(names, maps.Keys(m.DevDependencies))
	return slices.AppendSeq(names, maps.Keys(m.OptionalDependencies))
}

// hasTest is false for the placeholder that `npm init` writes.
func (m manifest) hasTest() bool {
	script := strings.TrimSpace(m.Scripts["test"])
	return script != "" && !strings.Contains(script, "no test specified")
}

// nodePackage is a package.json, and the package manager that runs its scripts.
type nodePackage struct {
	*project
	manifest
	tool string
}

func nodeProject(f folder) *project {
	if !f.has("package.json") {
		return bareBunProject(f)
	}
	m, err := readManifest(f, "package.json")
	n := nodePackage{project: &project{folder: f, kind: "Node"}, manifest: m}
	if err != nil {
		n.unread = []string{err.Error()}
	}
	top, topManifest := workspaceTop(f, m)
	n.tool = packageManager(top, topManifest)
	n.addTests()
	n.addLinter()
	n.addTypecheck()
	n.addScript(evidence.CheckBuild, isUnattended, "build")
	for _, suite := range wideSuites() {
		if !n.addScript(suite, isUnattended, suiteNames(suite)...) {
			n.add(suite, nodeSuite(f, suite), suiteSign(suite))
		}
	}
	n.addServer()
	if top.dir == f.dir && (len(m.packages()) > 0 || len(members(f, m)) > 0) && !f.has("deno.lock") {
		n.add(evidence.CheckSetup, install(f, n.tool, m), "package.json")
	}
	for _, runner := range []string{"jest", "vitest"} {
		if n.needs(runner) || hasWord(m.Scripts["test"], runner) {
			n.nested = append(n.nested, runner)
		}
	}
	return n.project
}

// bareBunProject describes a Bun project that has no package.json.
func bareBunProject(f folder) *project {
	if !f.has("bunfig.toml") {
		return nil
	}
	p := &project{kind: "Bun"}
	p.add(evidence.CheckTest, "bun test", "bunfig.toml")
	return p
}

func (m manifest) needs(name string) bool { return slices.Contains(m.packages(), name) }

// addScript adds the first of the scripts that is fit to be a check, and reports whether there was one.
func (n nodePackage) addScript(check evidence.CheckName, fit func(script string) bool, names ...string) bool {
	for _, name := range names {
		if fit(n.Scripts[name]) {
			n.add(check, n.tool+" run "+name, "the "+name+" script")
			return true
		}
	}
	return false
}

func (n nodePackage) addTests() {
	const testFiles = "{,*/,*/*/}*.{test,spec}.{js,jsx,ts,tsx}"
	patterns := members(n.folder, n.manifest)
	script := n.Scripts["test"]
	switch {
	case n.hasTest() && n.dir != "." && hasWord(script, "playwright", "cypress") && !strings.Contains(script, "&&"):
		n.addScript(evidence.CheckE2E, isUnattended, "test") // it needs the other projects' servers
	case n.hasTest():
		n.add(evidence.CheckTest, testScript(n.tool, n.manifest), "the test script")
		n.driver = n.expanded(script)
	case n.addScript(evidence.CheckTest, isUnattended, "test:unit", "test:ci", "test:run"):
	case len(patterns) > 0:
		n.add(evidence.CheckTest, workspaceTests(n.folder, n.tool, patterns), "the test scripts of the workspace")
	case n.tool == "bun" && n.first(testFiles) != "" && !n.needs("vitest") && !n.needs("jest"):
		n.add(evidence.CheckTest, "bun test", n.first(testFiles))
	case n.needs("vitest"):
		n.add(evidence.CheckTest, n.exec("vitest run"), "vitest in package.json")
	case n.needs("jest"):
		n.add(evidence.CheckTest, n.exec("jest"), "jest in package.json")
	}
	if n.hasTests() && len(patterns) > 0 {
		n.builds = func(dir string) bool { return isMember(patterns, dir) }
	}
}

// expanded returns a script followed by the other scripts that it names.
func (m manifest) expanded(script string) string {
	for _, word := range strings.Fields(script) {
		if word != "test" {
			script += " " + m.Scripts[strings.TrimPrefix(strings.Trim(word, `"'`), "npm:")]
		}
	}
	return script
}

func (n nodePackage) addLinter() {
	if n.addScript(evidence.CheckLint, onlyReads, "lint", "lint:check") {
		return
	}
	settings := n.first("eslint.config.*", ".eslintrc*")
	if settings != "" && n.needs("eslint") && n.Scripts["lint"] == "" {
		n.add(evidence.CheckLint, n.exec("eslint ."), settings)
	}
}

func (n nodePackage) addTypecheck() {
	if n.addScript(Typecheck, onlyReads, "typecheck", "type-check", "check-types", "check:types", "types:check") {
		return
	}
	checksTypes := func(script string) bool {
		return onlyReads(script) && hasWord(script, "tsc", "svelte-check", "astro")
	}
	if n.addScript(Typecheck, checksTypes, "tsc", "types", "check") {
		return
	}
	if !n.has("tsconfig.json") || !n.needs("typescript") || len(members(n.folder, n.manifest)) > 0 {
		return
	}
	compiler := "tsc"
	if n.needs("vue-tsc") {
		compiler = "vue-tsc"
	}
	flags := " --noEmit"
	if n.mentioning(`"references"`, "tsconfig.json") != "" { // without -b, the referenced projects go unchecked
		flags = " -b"
	}
	n.add(Typecheck, n.exec(compiler+flags), "tsconfig.json")
}

// exec returns a command that runs a program which the project has installed, and never fetches one.
func (n nodePackage) exec(command string) string {
	runners := map[string]string{"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
	return runners[n.tool] + " " + command
}

func (n nodePackage) addServer() {
	frameworks := []string{"express", "fastify", "koa", "hono", "restify", "@hapi/hapi", "@nestjs/core"}
	serves := slices.ContainsFunc(frameworks, func(name string) bool { return n.Dependencies[name] != "" })
	script := strings.Fields(n.Scripts["start"])
	if len(script) > 0 && (serves || script[0] == "node" && n.listens(script[len(script)-1])) {
		n.smoke.Start = n.tool + " start"
	}
}

// listens reports whether a file makes a server with no framework, on the port that it is given.
func (n nodePackage) listens(file string) bool {
	text := n.read(file)
	return strings.Contains(text, "createServer") && strings.Contains(text, "env.PORT")
}

func packageManager(f folder, m manifest) string {
	switch name, _, _ := strings.Cut(m.PackageManager, "@"); {
	case name == "npm", name == "pnpm", name == "yarn", name == "bun":
		return name
	case f.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case f.has("yarn.lock"):
		return "yarn"
	case f.has("bun.lock", "bun.lockb"), !f.has("package-lock.json") && (f.has("bunfig.toml") || m.needs("@types/bun")):
		return "bun"
	}
	return "npm"
}

// install returns a command that installs dependencies and leaves the lock file
// as it is, or absent. Only yarn 2 and later cannot work without one.
func install(f folder, tool string, m manifest) string {
	choose := func(locked, unlocked string, locks ...string) string {
		if slices.ContainsFunc(locks, f.hasLock) {
			return locked
		}
		return unlocked
	}
	namesNewYarn := strings.HasPrefix(m.PackageManager, "yarn@") && !strings.HasPrefix(m.PackageManager, "yarn@1.")
	switch {
	case tool == "pnpm":
		return choose("pnpm install --frozen-lockfile", "pnpm install --no-lockfile", "pnpm-lock.yaml")
	case tool == "bun":
		return choose("bun install --frozen-lockfile", "bun install --no-save", "bun.lock", "bun.lockb")
	case tool == "yarn" && (namesNewYarn || f.has(".yarnrc.yml")):
		return choose("yarn install --immutable", "yarn install --no-immutable", "yarn.lock")
	case tool == "yarn":
		return choose("yarn install --frozen-lockfile", "yarn install --no-lockfile", "yarn.lock")
	}
	if f.hasLock("package-lock.json") && lockLacksPackage(f, m) {
		return "npm install --no-save" // npm ci would refuse
	}
	return choose("npm ci", "npm install --no-package-lock", "package-lock.json", "npm-shrinkwrap.json")
}

// lockLacksPackage reports whether package-lock.json was not updated for one of the manifest's dependencies.
func lockLacksPackage(f folder, m manifest) bool {
	var lock struct{ Packages map[string]manifest }
	_ = json.Unmarshal([]byte(f.read("package-lock.json")), &lock) // one that cannot be read is npm's to judge
	locked, found := lock.Packages[""]
	return found && slices.ContainsFunc(m.packages(), func(name string) bool { return !locked.needs(name) })
}
