package manifest

import "testing"

func TestDigestChangesWithWhatAnInstallReads(t *testing.T) {
	for _, c := range []struct {
		command, file string
		counts        bool
	}{
		{"npm ci", "package-lock.json", true},
		{"npm ci", "packages/a/package.json", true},
		{"pnpm install", "pnpm-lock.yaml", true},
		{"pnpm install", "patches/left-pad.patch", true},
		{"uv sync", "uv.lock", true},
		{"pip install .", "requirements/dev.txt", true},
		{"bundle install", "Gemfile", true},
		{"dotnet restore", "App/App.csproj", true},
		{"sh ./tools/install.sh --quick", "tools/install.sh", true},
		{"cd web && make deps", "web/Makefile", true},
		{"npm ci", "Makefile", false},
		{"npm ci", "src/lock.js", false},
		{"npm ci", "src/clock.json", false},
		{"npm ci", "docs/requirements.md", false},
		{"npm ci", "notes.txt", false},
	} {
		before := Digest(c.command, map[string]string{c.file: "1"})
		after := Digest(c.command, map[string]string{c.file: "2"})
		if changed := before != after; changed != c.counts {
			t.Errorf("%q, after an edit of %s: changed is %v", c.command, c.file, changed)
		}
	}
}
