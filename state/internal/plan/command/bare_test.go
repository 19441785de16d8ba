package command

import (
	"strings"
	"testing"
)

func bare(text string) string {
	var commands []string
	for _, found := range Bare(text) {
		commands = append(commands, found.Command)
	}
	return strings.Join(commands, "¦")
}

func TestBareCommandsAreKeptWhole(t *testing.T) {
	for _, text := range []string{
		"sh has.sh one", "npm test", "./x.sh", "make test", "make", "make release", "FOO=1 pytest -q", "pytest",
		"go test ./...", "go test ./a -run TestB", "ruff check .", "test -f out.txt", "[ -d dist ]", "cargo clippy",
		"cd web && npm run lint", "(cd web && npm test)", "! grep -r TODO src", "grep -q 'it is done' notes.txt",
		"npm test 2>&1 | tail -5", "bin/rails test", "scripts/check.sh all", "python3 -m unittest", "my-tool --check",
		`test "$(cat n)" = 3`, "npm test; npm run lint", "pnpm typecheck", "git diff --exit-code", "cat a.txt",
		"npm test # all of them pass", "docker compose config", "uv run pytest tests", `echo "a, b and c" | ./x.sh`,
		"make lint test", "npm run lint", "cargo test parser", "make clean dist", "eslint src lib", "go mod tidy",
		"yarn test auth", "bundle exec rake spec", "npm run seed", "sh has.sh fixed", "pytest -k added", "jest auth",
	} {
		if got := bare(text); got != text {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestProseIsNoCommand(t *testing.T) {
	for _, text := range []string{
		"", "make sure it works", "make sure", "make logo bigger", "make README.md clearer", "test that it saves",
		"test login", "test login.html", "test passes", "go to the page", "go through README.md", "go check login page",
		"The logo looks right", "page loads, tabs work", "docker image builds", "git ignores .env", "find no errors",
		"node version matches", "./dist exists", "./out.txt", "src/app.ts compiles", "/health returns 200", "just look",
		"pytest coverage > 80%", "npm test; check manually", "npm test and look at it",
		"supports --json", "N/A", "none",
		"rm -rf build", "DEBUG=1 shows more", "x=1", "npm test 通过", "cat picture renders", "ls doesn't list it",
		"diff looks right", "curl the endpoint", "end-to-end flow", "export works", "export CSV", "source maps load",
		"make tests faster", "eslint warnings gone", "tsc errors resolved", "jest snapshots updated",
		"yarn lockfile updated", "go test coverage increases", "npm install adds lodash", "make build reproducible",
		"cargo build faster", "pytest fixtures load", "tsc --noEmit errors resolved", "gradle sync completed",
	} {
		if got := bare(text); got != "" {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestBareCommandsInASentence(t *testing.T) {
	for text, want := range map[string]string{
		"$ npm test":                             "npm test",
		"npm test.":                              "npm test",
		"npm test passes":                        "npm test",
		"pytest -q passes":                       "pytest -q",
		"go test ./... should pass":              "go test ./...",
		"make test (all green)":                  "make test",
		"npm test -> green":                      "npm test",
		"npm test → 3 pass":                      "npm test",
		"npm test - all fine":                    "npm test",
		"./x.sh prints ok":                       "./x.sh",
		"npm test, npm run lint and make":        "npm test¦npm run lint¦make",
		"npm test passes and make lint is clean": "npm test¦make lint",
	} {
		if got := bare(text); got != want {
			t.Errorf("%q is read as %q, not %q", text, got, want)
		}
	}
}
