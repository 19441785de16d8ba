package permit

import (
	"slices"
	"strings"
	"testing"
)

func TestGrants(t *testing.T) {
	for _, c := range []struct {
		name       string
		work       Work
		has, lacks string
	}{
		{
			"a runner takes any arguments",
			Work{Checks: []string{"cd api && CI=1 uv run pytest -q tests", "make test V=1", "./check.sh --all"}},
			"cd api, CI=1 uv run pytest, make test, ./check.sh --all", "make, uv run, ./check.sh, uv add",
		},
		{
			"a shell takes none", Work{Checks: []string{"sh test", "bash -c 'make all'"}},
			"sh test, bash -c 'make all'", "sh, bash, bash -c, npm test",
		},
		{
			"files show the toolchains", Work{Edits: true, Files: []string{"web/pnpm-lock.yaml", "go.mod"}},
			"pnpm add, go get, go test, notch prime, notch add", "cargo add, go install, notch, git, git commit",
		},
		{"a reviewer installs nothing", Work{Files: []string{"package.json"}}, "node --test", "npm install, notch add"},
		{"an empty tree may become any project", Work{Edits: true}, "npm init, go mod, cargo init", "pip install"},
		{"agents.allow adds", Work{Allowed: []string{"make migrate *", "just db:*"}}, "make migrate, just db", "make"},
	} {
		commands := For(c.work).Commands
		for _, command := range split(c.has) {
			if !slices.Contains(commands, command) {
				t.Errorf("%s: %q is not among %q", c.name, command, commands)
			}
		}
		for _, command := range split(c.lacks) {
			if slices.Contains(commands, command) {
				t.Errorf("%s: %q is granted", c.name, command)
			}
		}
	}
}

func TestSummary(t *testing.T) {
	grant := Grant{Commands: []string{"ls", "go test", "go vet", "go mod tidy", "go doc", "npm test"}}
	if got := grant.Summary(); got != "ls, go test|vet, go mod tidy, go doc, npm test" {
		t.Errorf("got %s", got)
	}
}

func TestCachesFollowTheEnvironment(t *testing.T) {
	t.Setenv("GOCACHE", "/elsewhere")
	t.Setenv("GOMODCACHE", "")
	t.Setenv("GOPATH", "/first:/second")
	var paths []string
	for _, cache := range For(Work{Files: []string{"go.mod"}}).Caches {
		paths = append(paths, cache.Path())
	}
	if got := strings.Join(paths, " "); got != "/elsewhere /first/pkg/mod /first/pkg/sumdb" {
		t.Errorf("got %s", got)
	}
}
