package manifest

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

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
		before := Digest(c.command, map[string]string{c.file: "1"}, func(string) string { return "" })
		after := Digest(c.command, map[string]string{c.file: "2"}, func(string) string { return "" })
		if changed := before != after; changed != c.counts {
			t.Errorf("%q, after an edit of %s: changed is %v", c.command, c.file, changed)
		}
	}
}

func TestDigestChangesWithAScriptOutsideTheProject(t *testing.T) {
	script := filepath.Join(t.TempDir(), "install.sh")
	before := Digest[string]("sh "+script, nil, nil)
	if err := os.WriteFile(script, []byte("npm ci"), 0o600); err != nil {
		t.Fatal(err)
	}
	if Digest[string]("sh "+script, nil, nil) == before {
		t.Error("the digest has not changed")
	}
}

func projectOf(files map[string]string) Project {
	return Project{Files: slices.Sorted(maps.Keys(files)), Text: func(name string) string { return files[name] }}
}

func TestReadByFollowsOnlyWhatSetupRuns(t *testing.T) {
	const makefile = "GEN := tools/a.sh\r\n.PHONY: all\r\nall: build\r\nbuild:\r\n\tcc src/index.js\r\ndeps: tools\r\n\tgo install build\r\ntools:\r\n\t@sh $(GEN)\r\n"
	for _, c := range []struct{ command, file, text, want string }{
		{"npm ci", "package.json", `{"scripts": {"postinstall": "node tools/a.js", "ci": "node src/index.js"}}`, "tools/a.js tools/b.js"},
		{"npm ci", "package.json", "\uFEFF" + `{"scripts": {"prepare": "npm run x", "prex": "sh tools/a.sh"}}`, "tools/a.sh"},
		{"npm ci", "package.json", `{"scripts": {"prepare": "tsup src/index.js"}}`, ""},
		{"npm ci", "tools/package.json", `{"scripts": {"install": "node ./b"}}`, "tools/b.js"},
		{"", "package.json", `{"scripts": {"install": "node tools/b.js"}}`, ""},
		{"make deps", "Makefile", makefile, "tools/a.sh"},
		{"make", "Makefile", makefile, "src/index.js"},
		{"task deps", "Taskfile.yml", "a: sh tools/a.sh\nb: node src/index.js", "tools/a.sh"},
		{"sh x.sh", "x.sh", "# src/index.js\necho run src/index.js\ncd tools && . ./a.sh", "tools/a.sh"},
		{"sh x.sh", "x.sh", `echo "$(cat "$ROOT/tools/a.sh")"; case $1 in *) ;; esac`, "tools/a.sh"},
		{"sh x.sh", "x.sh", "cp -r src tools", "src/index.js"},
		{"sh x.sh", "x.sh", "cat tools/*.sh README.md", "README.md tools/a.sh"},
		{"python x.py", "x.py", "from tools.c import patch", "tools/c.py"},
	} {
		files := map[string]string{
			"tools/a.js": "require('./b')", "tools/b.js": "", "tools/a.sh": "", "tools/c.py": "",
			"src/index.js": "", "README.md": "See src/index.js", c.file: c.text,
		}
		read := projectOf(files).ReadBy(c.command).Files
		delete(read, c.file)
		if got := strings.Join(slices.Sorted(maps.Keys(read)), " "); got != c.want {
			t.Errorf("%q with %q reads %q, want %q", c.command, c.text, got, c.want)
		}
	}
}

func TestGeneratedFrom(t *testing.T) {
	for _, c := range []struct{ made, test, want string }{
		{"gen/api_pb2_grpc.py", "", "*.proto"},
		{"src/cart.js", "", "src/*.ts"},
		{"src/generated/cart.ts", "", ""},
		{"dist/cart.js", "require('../dist/cart')", "src"},
		{"dist/cart.js", "require('..')", "src"},
		{"dist/cart.js", "import { cart } from 'shop'", "src"},
		{"dist/cart.js", "require('../src/cart')", ""},
		{"vendor/other/cart.go", "", ""},
		{"cart.db", "", ""},
	} {
		project := projectOf(map[string]string{
			"package.json": `{"name": "shop"}`, "api.proto": "", "src/cart.ts": "", "test/all.js": c.test,
		})
		if got := strings.Join(project.GeneratedFrom([]string{c.made}, "npm test"), " "); got != c.want {
			t.Errorf("%s, with the test %q, comes from %q, want %q", c.made, c.test, got, c.want)
		}
	}
}
