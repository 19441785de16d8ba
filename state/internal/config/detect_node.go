package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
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

func detectNode(f folder) Detected {
	if !f.has("package.json") {
		return Detected{}
	}
	d := Detected{Kinds: []string{"Node"}}
	m, err := readManifest(f, "package.json")
	if err != nil {
		d.Unread = []string{err.Error()}
	}
	tool := packageManager(f, m)
	if m.hasTest() {
		d.Checks.Test = testScript(tool, m)
	} else {
		d.Checks.Test = workspaceTests(f, tool, m)
	}
	if lint := m.Scripts["lint"]; lint != "" && !watches(lint) && !hasWord(lint, "--fix", "--write", "--apply") {
		d.Checks.Lint = tool + " run lint"
	}
	if build := m.Scripts["build"]; build != "" && !watches(build) {
		d.Checks.Build = tool + " run build"
	}
	if len(m.packages()) > 0 || m.Workspaces != nil || f.has("pnpm-workspace.yaml") {
		d.Checks.Setup = install(f, tool, m)
	}
	d.addNodeSuites(tool, m)
	for _, runner := range []string{"jest", "vitest"} {
		if slices.Contains(m.packages(), runner) || hasWord(m.Scripts["test"], runner) {
			d.Nested = append(d.Nested, runner)
		}
	}
	return d
}

func packageManager(f folder, m manifest) string {
	switch name, _, _ := strings.Cut(m.PackageManager, "@"); {
	case name == "npm", name == "pnpm", name == "yarn", name == "bun":
		return name
	case f.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case f.has("yarn.lock"):
		return "yarn"
	case f.has("bun.lock", "bun.lockb"):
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
		return choose("yarn install --immutable", "yarn install", "yarn.lock")
	case tool == "yarn":
		return choose("yarn install --frozen-lockfile", "yarn install --no-lockfile", "yarn.lock")
	}
	return choose("npm ci", "npm install --no-package-lock", "package-lock.json", "npm-shrinkwrap.json")
}

// testScript returns a command that runs the tests once and ends, or "".
func testScript(tool string, m manifest) string {
	run := tool + " test"
	flags := " "
	switch tool {
	case "bun":
		run = "bun run test" // `bun test` is bun's own runner, not the script
	case "npm":
		flags = " -- "
	}
	script := m.Scripts["test"]
	if !watches(script) {
		if hasWord(script, "react-scripts", "craco", "react-app-rewired") {
			return "CI=true " + run
		}
		return run
	}
	for _, name := range []string{"test:ci", "test:run", "test:once"} {
		if other := m.Scripts[name]; other != "" && !watches(other) {
			return tool + " run " + name
		}
	}
	// Added flags reach only the last command of a script.
	switch last := script[strings.LastIndexAny(script, "&;|")+1:]; {
	case !watches(last), hasWord(last, "nodemon"):
		return ""
	case hasWord(last, "vitest"):
		return run + flags + "--run"
	case hasWord(last, "jest", "react-scripts"):
		return run + flags + "--watch=false --watchAll=false"
	case hasWord(last, "ng"):
		return run + flags + "--watch=false"
	}
	return ""
}

// watches reports whether a script would wait for changes even with no
// terminal, which plain vitest does not.
func watches(script string) bool {
	if hasWord(script, "--watch=false", "--watchAll=false", "--no-watch", "--run") {
		return false
	}
	return hasWord(script, "--watch", "--watch=true", "--watchAll", "--watchAll=true", "nodemon") ||
		hasWord(script, "vitest", "mocha", "ava", "tsc") && hasWord(script, "watch", "-w") ||
		hasWord(script, "ng") && hasWord(script, "test")
}

func hasWord(script string, words ...string) bool {
	return slices.ContainsFunc(strings.Fields(script), func(word string) bool { return slices.Contains(words, word) })
}

// workspaceTests returns a command for the test scripts of a workspace's members, if one has any.
func workspaceTests(f folder, tool string, m manifest) string {
	var members []string
	var command string
	switch {
	case tool == "pnpm" && f.has("pnpm-workspace.yaml"):
		members = []string{"*", "{apps,libs,packages}/*"}
		command = "pnpm -r test"
	case tool == "npm" && json.Unmarshal(m.Workspaces, &members) == nil:
		command = "npm test --workspaces --if-present"
	}
	for _, member := range members {
		for _, name := range f.glob(path.Join(member, "package.json")) {
			if m, _ := readManifest(f, name); m.hasTest() {
				return command
			}
		}
	}
	return ""
}
