package detect

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommandsOfEachTool(t *testing.T) {
	const (
		uv       = "PYTHONDONTWRITEBYTECODE=1 uv run "
		xunit    = `<PackageReference Include="xunit" />`
		phpunit  = `{"require-dev": {"phpunit/phpunit": "^11"}}`
		compiler = `{"devDependencies": {"typescript": "5"}}`
	)
	pyproject := func(text string) files { return files{"pyproject.toml": text, "uv.lock": "", "pytest.ini": ""} }
	for _, c := range []struct {
		check string
		files files
		want  string
	}{
		{"test", files{"pom.xml": "<module>a</module>", "a/pom.xml": ""}, "mvn -B test"},
		{"test", files{"pom.xml": "", "mvnw": "", ".mvn/wrapper/maven-wrapper.properties": ""}, "./mvnw -B test"},
		{
			"test", files{"build.gradle.kts": "", "a/build.gradle": "", "gradlew": ""},
			"gradle test --continue --no-daemon",
		},
		{"test", files{"A.sln": "", "t/B/B.csproj": xunit}, "dotnet test"},
		{"test", files{"A.sln": "", "A.csproj": "", "B/B.fsproj": xunit}, "dotnet test A.sln"},
		{"test", files{"A/A.csproj": "", "B/B.csproj": xunit}, "cd B && dotnet test"},
		{"test", files{"A.sln": "", "A/A.csproj": ""}, ""},
		{"test", files{"Gemfile": "", "spec/a_spec.rb": ""}, "bundle exec rspec"},
		{"test", files{".rspec": ""}, "rspec"},
		{"test", files{"Gemfile": "", "Rakefile": "", "test/a_test.rb": ""}, "bundle exec rake test"},
		{"setup", files{"Gemfile": "gem 'jekyll'"}, ""},
		{
			"test", files{"composer.json": phpunit, "phpunit.xml": "", "artisan": "", "package.json": "{}"},
			"vendor/bin/phpunit",
		},
		{"test", files{"composer.json": `{"require-dev": {"pestphp/pest": "3"}}`}, "vendor/bin/pest"},
		{"test", files{"phpunit.xml.dist": ""}, "phpunit"},
		{
			"test", files{"CMakeLists.txt": "PROJECT (a)\r\ninclude( CTest )", "t/CMakeLists.txt": "project(t)"},
			"cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure",
		},
		{
			"build", files{"CMakeLists.txt": "project(a)", "build/x": ""},
			"cmake -S . -B cmake-build && cmake --build cmake-build",
		},
		{"test", files{"deno.json": "{}"}, "deno test --allow-all --permit-no-files"},
		{"test", files{"deno.jsonc": `// x` + "\n" + `{"tasks": {"test": "deno test -A"}}`}, "deno task test"},
		{"test", files{"deno.json": "{}", "package.json": script("jest")}, "npm test"},
		{"test", files{"package.json": "{}", "bun.lock": "", "src/a.test.ts": ""}, "bun test"},
		{"test", files{"bunfig.toml": ""}, "bun test"},
		{"test", files{"justfile": "test:\n  sh t.sh"}, "just test"},

		{"lint", files{"ruff.toml": "", "setup.py": ""}, "ruff check --no-fix ."},
		{"lint", files{"pyproject.toml": "# [tool.ruff]", ".flake8": ""}, ""},
		{"lint", pyproject("[tool.ruff.lint]"), "uv run --with ruff ruff check --no-fix ."},
		{"typecheck", files{"setup.cfg": "[mypy]", "src/a/b.py": ""}, "mypy src"},
		{"typecheck", files{"pyproject.toml": "[tool.mypy]\nfiles = ['a']"}, "mypy"},
		{"lint", files{"Cargo.toml": ""}, ""},
		{"lint", files{"Cargo.toml": "[workspace.lints.clippy]"}, "cargo clippy --all-targets --workspace"},
		{
			"lint", files{"Cargo.toml": "", ".github/workflows/ci.yml": "run: cargo clippy -- -D warnings"},
			"cargo clippy --all-targets -- -D warnings",
		},
		{"typecheck", files{"package.json": `{"scripts": {"type-check": "tsc"}}`}, "npm run type-check"},
		{"typecheck", files{"package.json": `{"scripts": {"typecheck": "tsc -w"}}`}, ""},
		{"typecheck", files{"package.json": compiler, "tsconfig.json": "{}"}, "npx --no-install tsc --noEmit"},
		{
			"typecheck", files{"package.json": compiler, "tsconfig.json": `{"references": []}`, "pnpm-lock.yaml": ""},
			"pnpm exec tsc -b",
		},

		{"setup", pyproject("[dependency-groups]\ndev = [{include-group = 'a'}]\na = ['PyTest>=8']"), "uv sync"},
		{"setup", pyproject("[dependency-groups]\nci = ['pytest-cov']\ndocs = ['mkdocs']"), "uv sync --group ci"},
		{"test", pyproject("[project.optional-dependencies]\ndev = ['pytest']"), uv + "--extra dev python " + pytest},
		{
			"test", pyproject("[dependency-groups]\ndev = [{include-group = 'dev'}]"), uv + "--with pytest python " + pytest,
		},
		{
			"setup", files{"poetry.lock": "", "pyproject.toml": "[tool.poetry.group.t]\noptional = true\n" +
				"dependencies = {pytest = '*'}"}, "poetry install --no-interaction --with t",
		},
	} {
		if got := c.files.detect(".").Checks.Command(c.check); got != c.want {
			t.Errorf("%s of %v: got %q, want %q", c.check, c.files, got, c.want)
		}
	}
}

func TestReportsAreJoined(t *testing.T) {
	got := files{"a/pom.xml": "", "b/build.gradle": "", "c/pom.xml": ""}.detect(".").Checks.Report
	if want := "{**/target/surefire-reports/TEST-*.xml,**/build/test-results/*/TEST-*.xml}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryPartIsCoveredOrNamed(t *testing.T) {
	const needy = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`
	const install = "npm install --no-package-lock"
	for name, c := range map[string]struct {
		files                  files
		test, setup, uncovered string
	}{
		"another language below": {
			files{"go.mod": "", "apps/web/package.json": needy},
			both("go test ./...", "(cd apps/web && npm test)"), "cd apps/web && " + install, "",
		},
		"a second module": {
			files{"go.mod": "", "x/go.mod": ""}, both("go test ./...", "(cd x && go test ./...)"), "", "",
		},
		"no tests below": {files{"go.mod": "", "web/package.json": "{}"}, "go test ./...", "", "web:Node"},
		"no known command": {
			files{"go.mod": "", "app/A.xcodeproj/project.pbxproj": ""}, "go test ./...", "", "app:Xcode",
		},
		"no manifest": {files{"go.mod": "", "tools/test_a.py": unittest}, "go test ./...", "", "tools:Python"},
		"a workspace": {
			files{"Cargo.toml": "[workspace]\nexclude = ['b']", "Cargo.lock": "", "a/Cargo.toml": "", "b/Cargo.toml": "",
				"b/Cargo.lock": ""},
			both("cargo test --workspace", "(cd b && cargo test)"), "", "",
		},
		"a yarn workspace": {
			files{"package.json": `{"workspaces": {"packages": ["p/*"]}}`, "yarn.lock": "", "p/a/package.json": needy},
			"cd p/a && yarn test", "yarn install --frozen-lockfile", "",
		},
		"a script that enters one": {
			files{"package.json": `{"scripts": {"test": "npm run a", "a": "npm test --prefix ./a"}}`, "a/package.json": needy},
			"npm test", "cd a && " + install, "",
		},
		"a Makefile that enters one of two": {
			files{"Makefile": "test:\n\tcd a && npm test", "a/package.json": needy, "b/go.mod": ""},
			"make test", "cd a && " + install, "b:Go",
		},
		"not the repository's own": {
			files{"go.mod": "", ".gitignore": "/tmp/", "tmp/go.mod": "", "sub/.git": "", "sub/go.mod": ""},
			"go test ./...", "", "",
		},
		"too deep to take": {
			files{"go.mod": "", "a/b/c/d/package.json": needy, "a/b/c/e/package.json": "{}"},
			"go test ./...", "", "a/b/c/d:Node",
		},
		"browser tests": {files{"go.mod": "", "e2e/package.json": script("playwright test")}, "go test ./...", "", ""},
	} {
		got := c.files.detect(".")
		var gaps []string
		for _, gap := range got.Uncovered {
			gaps = append(gaps, gap.Folder+":"+gap.Kind)
		}
		if got.Checks.Test != c.test || got.Checks.Setup != c.setup || strings.Join(gaps, " ") != c.uncovered {
			t.Errorf("%s: got test %q, setup %q, uncovered %q", name, got.Checks.Test, got.Checks.Setup, gaps)
		}
	}
}

func TestProjectsPastTheLimitAreNamed(t *testing.T) {
	many := files{}
	for i := range maxProjects + 2 {
		many[fmt.Sprintf("m%02d/go.mod", i)] = ""
	}
	got := many.detect(".")
	if n := strings.Count(got.Checks.Test, "go test"); n != maxProjects || len(got.Uncovered) != 2 {
		t.Errorf("%d are tested, and these are named: %v", n, got.Uncovered)
	}
}
