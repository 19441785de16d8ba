package main

import (
	"errors"
	"fmt"
	"strings"
)

// filesPerPart is how many source files make one package, test file or crate.
const filesPerPart = 10

// toolchain is one language, with a project that is generated for it.
type toolchain struct {
	name, needs string
	write       func(dir string, files int) error
	// install makes the lock file, and whatever else the checks need in home.
	install script
	// checks is what `notch init` detects, with the runner's cache of results turned off.
	checks string
	// edit changes one line of source, in the current folder.
	edit script
}

func toolchains() []toolchain {
	return []toolchain{
		{
			name: "Go", needs: "go", write: goProject, install: "go mod tidy",
			checks: "go vet ./... && go test -count=1 ./... && go build -o /dev/null ./...",
			edit:   `printf 'package part0\n\nvar Edit = %s\n' $$ > part0/edit.go`,
		},
		{
			name: "Node", needs: "npm", write: nodeProject, install: "npm install --no-audit --no-fund",
			checks: "npm test",
			edit:   `echo "exports.edit = $$" > src/edit.js`,
		},
		{
			name: "Rust", needs: "cargo", write: rustProject, install: "cargo generate-lockfile",
			checks: "cargo test --workspace && cargo build --workspace",
			edit:   `echo "pub const EDIT: u32 = $$;" > part0/src/edit.rs`,
		},
	}
}

func (l toolchain) verifyName() string { return "notch verify, " + l.name }
func (l toolchain) checksName() string { return "the checks, " + l.name }

// secondVerify sets a verify in a warm check tree against the same commands in home, each after a one-line edit.
func secondVerify() benchmark {
	b := benchmark{name: "Checks after an edit", unit: "files", sizes: []int{100}}
	const tree = "cd .worktrees/demo/{first}; "
	for _, l := range toolchains() {
		write := func(dir string, size int) error {
			return errors.Join(notchPlan(dir, waves(smallPlan)), l.write(dir, size))
		}
		install := l.install + "; notch init; git add -A; git commit -qm Configure; "
		b.variants = append(b.variants, variant{
			name: l.verifyName(), needs: l.needs, write: write, tasks: smallPlan,
			setUp:  install + "notch start {first}; " + tree + l.edit + "; notch verify",
			before: tree + l.edit, timed: lines("notch verify {first}"), wantOutput: "Next: notch done {first}",
		}, variant{
			name: l.checksName(), needs: l.needs, write: write, tasks: smallPlan,
			setUp:  install + script(l.checks),
			before: l.edit, timed: []command{{"bash", "-c", l.checks}},
		})
	}
	return b
}

func putAll(dir string, files map[string]string) error {
	for name, text := range files {
		if err := put(dir, name, text); err != nil {
			return err
		}
	}
	return nil
}

func goProject(dir string, size int) error {
	const source = `package part%[1]d

import "github.com/google/uuid"

func Name%[2]d() string { return uuid.NewSHA1(uuid.Nil, []byte("%[2]d")).String() }
`
	const test = `package part%[1]d

import "testing"

func TestName%[2]d(t *testing.T) {
	if len(Name%[2]d()) != 36 {
		t.Fatal(Name%[2]d())
	}
}
`
	files := map[string]string{
		"go.mod":        "module demo\n\ngo 1.21\n\nrequire github.com/google/uuid v1.6.0\n",
		"part0/edit.go": "package part0\n",
	}
	for i := range size {
		part := i / filesPerPart
		files[fmt.Sprintf("part%d/name%d.go", part, i)] = fmt.Sprintf(source, part, i)
		files[fmt.Sprintf("part%d/name%d_test.go", part, i)] = fmt.Sprintf(test, part, i)
	}
	return putAll(dir, files)
}

func nodeProject(dir string, size int) error {
	const source = "require('./edit')\nmodule.exports = () => require('lodash').padStart('%d', 9)\n"
	const test = "require('node:test')('name%[1]d', () =>\n" +
		"  require('node:assert').equal(require('../src/name%[1]d')().length, 9))\n"
	files := map[string]string{
		"package.json": `{"name": "demo", "scripts": {"test": "node --test"}, "dependencies": {"lodash": "4.17.21"}}`,
		".gitignore":   "node_modules/\n",
		"src/edit.js":  "",
	}
	for i := range size {
		files[fmt.Sprintf("src/name%d.js", i)] = fmt.Sprintf(source, i)
		files[fmt.Sprintf("test/part%d.test.js", i/filesPerPart)] += fmt.Sprintf(test, i)
	}
	return putAll(dir, files)
}

// rustProject writes a workspace in which every crate needs the first.
func rustProject(dir string, size int) error {
	const source = `pub fn name() -> String { format!("{:>9}", %d) }

#[test]
fn is_padded() { assert_eq!(name().len(), 9) }
`
	const crate = "[package]\nname = \"part%d\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
	files := map[string]string{
		".gitignore": "target/\n", "part0/src/lib.rs": "pub mod edit;\n", "part0/src/edit.rs": "",
	}
	var members []string
	for i := range size {
		part := i / filesPerPart
		files[fmt.Sprintf("part%d/src/name%d.rs", part, i)] = fmt.Sprintf(source, i)
		files[fmt.Sprintf("part%d/src/lib.rs", part)] += fmt.Sprintf("pub mod name%d;\n", i)
		if i%filesPerPart != 0 {
			continue
		}
		members = append(members, fmt.Sprintf(`"part%d"`, part))
		manifest := fmt.Sprintf(crate, part)
		if part > 0 {
			manifest += "\n[dependencies]\npart0 = { path = \"../part0\" }\n"
		}
		files[fmt.Sprintf("part%d/Cargo.toml", part)] = manifest
	}
	files["Cargo.toml"] = "[workspace]\nresolver = \"2\"\nmembers = [" + strings.Join(members, ", ") + "]\n"
	return putAll(dir, files)
}
