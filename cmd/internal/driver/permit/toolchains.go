package permit

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/shell"
)

// toolchain is what the work needs of one language or package manager. Its lists are separated by commas.
type toolchain struct {
	// files and programs show that a project uses it: by a file's base name, or by a check's program.
	files, programs string
	// tests only try the code. changes format it, or add a dependency.
	tests, changes, denied string
	caches                 []Cache
	// starter is true of those that are offered in a tree that has no project yet.
	starter bool
}

func toolchains() []toolchain { return slices.Concat(nodeToolchains(), pythonToolchains(), others()) }

func nodeToolchains() []toolchain {
	return []toolchain{
		{
			files: "package.json", programs: "npm, npx, node", starter: true,
			tests:   "node --test, npx jest, npx vitest, npx mocha, npx tsc, npx eslint, npm test, npm run, npm ls",
			changes: "npm install, npm i, npm ci, npm uninstall, npm init, npm pkg, npx prettier",
			denied: "npm i* -g*, npm i* --global*, npm * --prefix*, npm * --location*, " +
				"npm un* -g*, npm un* --global*",
			caches: []Cache{{"npm_config_cache", inHome, ".npm"}},
		},
		{
			files: "pnpm-lock.yaml", programs: "pnpm",
			tests: "pnpm test, pnpm run, pnpm vitest, pnpm jest", changes: "pnpm add, pnpm install, pnpm remove",
			denied: "pnpm add* -g*, pnpm i* -g*, pnpm remove* -g*, pnpm * --global*, pnpm * --dir *",
			caches: []Cache{{"PNPM_HOME", inHome, ".local/share/pnpm"}, {"", inCache, "pnpm"}},
		},
		{
			files: "yarn.lock", programs: "yarn",
			tests: "yarn test, yarn run, yarn vitest, yarn jest", changes: "yarn add, yarn install, yarn remove",
			denied: "yarn * --cwd*",
			caches: []Cache{{"YARN_CACHE_FOLDER", inCache, "yarn"}, {"", inHome, ".yarn/berry"}},
		},
		{
			files: "bun.lock, bun.lockb", programs: "bun, bunx",
			tests: "bun test, bun run", changes: "bun add, bun install, bun remove",
			denied: "bun add* -g*, bun i* -g*, bun remove* -g*, bun * --global*, bun * --cwd*",
			caches: []Cache{{"BUN_INSTALL_CACHE_DIR", inHome, ".bun/install/cache"}},
		},
		{
			files: "deno.json, deno.jsonc", programs: "deno",
			tests: "deno test, deno check, deno lint", changes: "deno add, deno remove, deno fmt",
			caches: []Cache{{"DENO_DIR", inCache, "deno"}},
		},
	}
}

// pythonToolchains have no bare pip, which installs into whichever Python is on PATH.
func pythonToolchains() []toolchain {
	return []toolchain{
		{
			files: "pyproject.toml, setup.py, requirements.txt", programs: "python, python3, pytest", starter: true,
			tests: "pytest, python -m pytest, python3 -m pytest, python -m unittest, python3 -m unittest, " +
				".venv/bin/pytest, .venv/bin/python -m pytest, mypy, ruff check",
			changes: "python3 -m venv .venv, .venv/bin/pip install, ruff format",
			denied:  "*pip install* --user*, *pip install* --target*, *pip install* --prefix*",
			caches:  []Cache{{"PIP_CACHE_DIR", inCache, "pip"}},
		},
		{
			files: "uv.lock", programs: "uv",
			tests: "uv run pytest", changes: "uv add, uv remove, uv sync, uv lock",
			caches: []Cache{{"UV_CACHE_DIR", inHome, ".cache/uv"}},
		},
		{
			files: "poetry.lock", programs: "poetry",
			tests: "poetry run pytest", changes: "poetry add, poetry remove, poetry install, poetry lock",
			caches: []Cache{{"POETRY_CACHE_DIR", inCache, "pypoetry"}},
		},
	}
}

func others() []toolchain {
	return []toolchain{
		{
			files: "go.mod", programs: "go", starter: true,
			tests: "go test, go vet, go build, go list, go doc", changes: "go get, go mod, go fmt, gofmt",
			caches: []Cache{
				{"GOCACHE", inCache, "go-build"}, {"GOMODCACHE", inGoPath, "pkg/mod"}, {"", inGoPath, "pkg/sumdb"},
			},
		},
		{
			files: "Cargo.toml", programs: "cargo", starter: true,
			tests:   "cargo test, cargo nextest, cargo check, cargo build, cargo clippy",
			changes: "cargo add, cargo remove, cargo update, cargo init, cargo fmt",
			caches:  []Cache{{"", inCargoHome, "registry"}, {"", inCargoHome, "git"}},
		},
		{
			files: "Gemfile", programs: "bundle, rspec",
			tests:   "rspec, bundle exec rspec, bundle exec rake test",
			changes: "bundle add, bundle install, bundle remove",
		},
		{
			files: "composer.json", programs: "composer, phpunit",
			tests:   "vendor/bin/phpunit, composer test",
			changes: "composer require, composer install, composer update, composer remove",
			caches:  []Cache{{"COMPOSER_CACHE_DIR", inCache, "composer"}},
		},
		{
			files: "pom.xml", programs: "mvn, mvnw", tests: "mvn test, mvn verify, ./mvnw test, ./mvnw verify",
			caches: []Cache{{"", inHome, ".m2/repository"}},
		},
		{
			files: "build.gradle, build.gradle.kts", programs: "gradle, gradlew",
			tests:  "gradle test, gradle check, ./gradlew test, ./gradlew check",
			caches: []Cache{{"GRADLE_USER_HOME", inHome, ".gradle"}},
		},
		{
			files: "global.json, Directory.Build.props", programs: "dotnet",
			tests: "dotnet test, dotnet build", changes: "dotnet add, dotnet remove, dotnet restore",
			caches: []Cache{{"NUGET_PACKAGES", inHome, ".nuget/packages"}},
		},
	}
}

// toolchainsOf returns those that the files or the checks show. With neither, the task may be about to choose one.
func toolchainsOf(files []string, checks []shell.Command) []toolchain {
	seen := map[string]bool{}
	for _, name := range files {
		seen[path.Base(name)] = true
	}
	for _, check := range checks {
		seen["$ "+path.Base(check.Words[0])] = true
	}
	var used, starters []toolchain
	for _, t := range toolchains() {
		hasFile := slices.ContainsFunc(split(t.files), func(name string) bool { return seen[name] })
		if hasFile || slices.ContainsFunc(split(t.programs), func(name string) bool { return seen["$ "+name] }) {
			used = append(used, t)
		}
		if t.starter {
			starters = append(starters, t)
		}
	}
	if len(used) == 0 && len(checks) == 0 {
		return starters
	}
	return used
}

// Cache is a folder that a toolchain shares among projects.
type Cache struct {
	// variable names it, if that is set. Otherwise it is called name, under base.
	variable string
	base     func() (string, error)
	name     string
}

// Path returns where the cache lies on this machine, or "" if that cannot be told.
func (c Cache) Path() string {
	if set := os.Getenv(c.variable); filepath.IsAbs(set) {
		return set
	}
	base, err := c.base()
	if err != nil {
		return ""
	}
	return filepath.Join(base, filepath.FromSlash(c.name))
}

func inHome() (string, error)      { return os.UserHomeDir() }
func inCache() (string, error)     { return os.UserCacheDir() }
func inGoPath() (string, error)    { return toolHome("GOPATH", "go") }
func inCargoHome() (string, error) { return toolHome("CARGO_HOME", ".cargo") }

func toolHome(variable, name string) (string, error) {
	if set := filepath.SplitList(os.Getenv(variable)); len(set) > 0 {
		return set[0], nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name), err
}
