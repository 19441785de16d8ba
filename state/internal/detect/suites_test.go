package detect

import (
	"reflect"
	"testing"

	"github.com/notch/notch/state/internal/config"
)

func TestDetectSuites(t *testing.T) {
	const playwright, compose = "npx --no-install playwright test", "docker compose -f docker-compose.test.yml "
	for _, c := range []struct {
		check string
		files files
		want  string
	}{
		{"build", files{"Cargo.toml": "[package.metadata.leptos]"}, "cargo leptos build"},
		{"integration", files{"Cargo.toml": "", "tests/integration_api.rs": ""}, "cargo test --tests"},
		{
			"integration", files{"Cargo.toml": "[workspace]", "tests/integration/main.rs": ""},
			"cargo test --tests --workspace",
		},
		{
			"integration",
			files{"Cargo.toml": "", "go.mod": "", "tests/integration/README.md": "", "tests/a_test.go": ""}, "",
		},
		{
			"integration", files{"go.mod": "", "tests/integration/a/b_test.go": ""},
			"go test -tags integration ./tests/integration/...",
		},
		{"integration", files{"go.mod": "", "tests/integration_test.go": ""}, "go test -tags integration ./tests"},
		{
			"integration", files{"pytest.ini": "", "tests/integration x/test_a.py": ""},
			python + pytest + " 'tests/integration x'",
		},
		{
			"integration", files{"tests/integration/test_a.py": unittest},
			python + "-m unittest discover -p '*test*.py' -s tests/integration",
		},
		{"integration", files{"tests/integration_test.py": unittest}, python + "-m unittest tests/integration_test.py"},
		{
			"integration", files{"manage.py": "django", "tests/integration/test_a.py": ""},
			python + "manage.py test tests/integration",
		},
		{
			"integration", files{"package.json": `{"scripts": {"test:integration": "jest"}}`, "yarn.lock": ""},
			"yarn run test:integration",
		},
		{"integration", files{"go.mod": "", "Makefile": "test-integration:\n\tsh it.sh"}, "make test-integration"},
		{"integration", files{"go.mod": "", "Makefile": "integration = 1\nintegration-up:"}, ""},
		{
			"integration", files{"package.json": "{}", "tests/integration/a.test.mjs": "import test from 'node:test'"},
			"find tests/integration* -name '*.test.*js' -exec node --test {} +",
		},
		{"integration", files{"package.json": script("jest"), "tests/integration/a.test.js": "test('a', f)"}, ""},
		{"e2e", files{"Makefile": "test:\ne2e: build"}, "make e2e"},
		{"e2e", files{"package.json": `{"scripts": {"e2e": "cypress run"}}`, "Makefile": "e2e:"}, "npm run e2e"},
		{"e2e", files{"go.mod": "", "tests/e2e/a_test.go": ""}, "go test -tags e2e,integration ./tests/e2e/..."},
		{"e2e", files{"pytest.ini": "", "tests/e2e/test_a.py": ""}, python + pytest + " tests/e2e"},
		{"e2e", files{"Cargo.toml": "", "tests/e2e/main.rs": ""}, "cargo test --tests"},
		{"e2e", files{"package.json": "{}", "playwright.config.mjs": ""}, playwright},
		{
			"e2e", files{"package.json": `{"scripts": {"test:e2e": "playwright test"}}`, "playwright.config.ts": ""},
			"npm run test:e2e",
		},
		{"e2e", files{"package.json": `{"scripts": {"test:e2e": "cypress open"}}`}, ""},
		{"e2e", files{"web/package.json": script("jest"), "web/playwright.config.ts": ""}, "cd web && " + playwright},
		{"e2e_setup", files{"api/go.mod": "", "docker-compose.test.yml": ""}, compose + "up -d --wait"},
		{"e2e_teardown", files{"go.mod": "", "docker-compose.test.yml": ""}, compose + "down -v"},
		{"e2e_setup", files{"go.mod": "", "docker-compose.yml": ""}, ""},
	} {
		if got := c.files.detect(".").Checks.Command(c.check); got != c.want {
			t.Errorf("%s of %v: got %q, want %q", c.check, c.files, got, c.want)
		}
	}
}

func TestDetectSmoke(t *testing.T) {
	const plain = `{"scripts": {"start": "node ./a.js"}}`
	const axum, rocket = "[dependencies]\naxum = '1'\n", "[dependencies.rocket]\nversion = '1'\n"
	const express = `{"scripts": {"start": "node ."}, "dependencies": {"express": "5"}}`
	for name, c := range map[string]struct {
		files files
		want  config.Smoke
	}{
		"axum": {files{"Cargo.toml": axum, "src/main.rs": "", "src/lib.rs": ""}, config.Smoke{Start: "cargo run"}},
		"actix": {
			files{"Cargo.toml": "[dependencies]\nactix-web.workspace = true"}, config.Smoke{Start: "cargo run"},
		},
		"Rocket": {files{"Cargo.toml": rocket}, config.Smoke{Start: "cargo run", Port: 8000}},
		"Rocket.toml": {
			files{"Cargo.toml": rocket, "Rocket.toml": "[default]\nport = 1\n[debug]\nport = 2"},
			config.Smoke{Start: "cargo run", Port: 2},
		},
		"a library":       {files{"Cargo.toml": axum, "src/lib.rs": ""}, config.Smoke{}},
		"only in tests":   {files{"Cargo.toml": "[dev-dependencies]\naxum = '1'"}, config.Smoke{}},
		"Leptos":          {files{"Cargo.toml": axum + "[package.metadata.leptos]"}, config.Smoke{}},
		"express":         {files{"package.json": express}, config.Smoke{Start: "npm start"}},
		"no start script": {files{"package.json": `{"dependencies": {"express": "5"}}`}, config.Smoke{}},
		"no framework":    {files{"package.json": plain, "a.js": "createServer().listen(process.env.PORT)"}, config.Smoke{Start: "npm start"}},
		"a program":       {files{"package.json": plain, "a.js": "console.log(1)"}, config.Smoke{}},
		"no server":       {files{"package.json": `{"scripts": {"start": "vite"}}`}, config.Smoke{}},
		"the first below": {
			files{"a/Cargo.toml": axum, "b/package.json": express}, config.Smoke{Start: "cd a && cargo run"},
		},
	} {
		if got := c.files.detect(".").Smoke; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
