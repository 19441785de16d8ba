package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// A project has parts: packages, test files or crates. Each has this many source files, with a test for each.
const filesPerPart = 10

// fullSize is the number of source files at which a suite and an install each take 10 s on two cores.
const fullSize = 200

// Every test waits for as many milliseconds as the first variable says, as one does for a server. One test, which no
// task touches, adds a line to the file that the second names.
const (
	pauseVariable = "BENCH_PAUSE"
	runsVariable  = "BENCH_RUNS"
)

// files holds texts by their slash paths.
type files map[string]string

func (f files) writeTo(dir string) error {
	for name, text := range f {
		if err := put(dir, name, text); err != nil {
			return err
		}
	}
	return nil
}

// toolchain is one language, with a project that is generated for it.
type toolchain struct {
	name, needs string
	project     func(size int) files
	// feature is what task n adds: a function and a file that tests it.
	feature func(n int) files
	// part is the source and the tests of the nth part, whose functions give texts of that width.
	part func(n, width int) files
	// lock downloads the dependencies, and makes the lock file. install is the install or the cold build.
	lock, install script
	// checks is what `notch init` detects, with the runner's cache of results turned off.
	checks script
	pause  time.Duration
}

func toolchains() []toolchain {
	return []toolchain{
		{
			name: "Go", needs: "go", project: goProject, feature: goFeature, part: goPart,
			lock: "go mod tidy", install: "go build ./...", pause: 100 * time.Millisecond,
			checks: "go vet ./...; go test -count=1 ./...; go build -o /dev/null ./...",
		},
		{
			name: "Node", needs: "npm", project: nodeProject, feature: nodeFeature, part: nodePart,
			lock: "npm install; rm -r node_modules", install: "npm ci", pause: 50 * time.Millisecond,
			checks: "npm test",
		},
		{
			name: "Rust", needs: "cargo", project: rustProject, feature: rustFeature, part: rustPart,
			lock: "cargo generate-lockfile", install: "cargo test --workspace --no-run", pause: 100 * time.Millisecond,
			checks: "cargo test --workspace; cargo build --workspace",
		},
	}
}

// firstWidth is what the parts begin with. Part 0 is the one that all others use, and tasks change part 1.
const firstWidth = 9

func withParts(project files, size int, part func(n, width int) files) files {
	for n := 1; n <= size/filesPerPart; n++ {
		maps.Copy(project, part(n, firstWidth))
	}
	return project
}

func goProject(size int) files {
	const source = `package part0

import (
	"fmt"
	"os"
	"time"

	"github.com/google/uuid"
)

func Pad(n, width int) string { return fmt.Sprintf("%*d", width, n+len(uuid.Nil)) }

func Pause() {
	pause, _ := time.ParseDuration(os.Getenv("` + pauseVariable + `") + "ms")
	time.Sleep(pause)
}
`
	const test = `package part0

import (
	"os"
	"testing"
)

func TestCounts(t *testing.T) {
	runs, _ := os.OpenFile(os.Getenv("` + runsVariable + `"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if _, err := runs.WriteString("ran\n"); err != nil {
		t.Fatal(err)
	}
}
`
	project := files{
		"go.mod":       "module demo\n\ngo 1.24\n\nrequire github.com/google/uuid v1.6.0\n",
		"part0/pad.go": source, "part0/pad_test.go": test,
	}
	if size >= fullSize {
		project["go.mod"] += "require github.com/spf13/cobra v1.10.2\n"
		project["main.go"] = "package main\n\nimport \"github.com/spf13/cobra\"\n\n" +
			"func main() { cobra.CheckErr(new(cobra.Command).Execute()) }\n"
	}
	return withParts(project, size, goPart)
}

func goFunction(part int, name string, width int) files {
	const source = "package part%d\n\nimport \"demo/part0\"\n\nfunc %s() string { return part0.Pad(1, %d) }\n"
	const test = `package part%[1]d

import (
	"testing"

	"demo/part0"
)

func Test%[2]s(t *testing.T) {
	part0.Pause()
	if len(%[2]s()) != %[3]d {
		t.Fatal(%[2]s())
	}
}
`
	path := fmt.Sprintf("part%d/%s", part, strings.ToLower(name))
	return files{
		path + ".go":      fmt.Sprintf(source, part, name, width),
		path + "_test.go": fmt.Sprintf(test, part, name, width),
	}
}

func goPart(n, width int) files {
	part := files{}
	for i := range filesPerPart {
		maps.Copy(part, goFunction(n, fmt.Sprintf("Part%dName%d", n, i), width))
	}
	return part
}

func goFeature(n int) files { return goFunction(1, fmt.Sprintf("Feature%d", n), firstWidth) }

func nodeProject(size int) files {
	dependencies := map[string]string{"jest": "29.7.0", "lodash": "4.17.21"}
	if size >= fullSize {
		maps.Copy(dependencies, map[string]string{
			"@babel/preset-env": "7.26.0", "date-fns": "4.1.0", "eslint": "9.17.0", "express": "4.21.2",
			"rxjs": "7.8.1", "typescript": "5.7.2", "webpack": "5.97.1",
		})
	}
	list, _ := json.Marshal(dependencies)
	return withParts(files{
		"package.json": fmt.Sprintf(`{"name": "demo", "scripts": {"test": "jest"}, "dependencies": %s}`, list),
		".gitignore":   "node_modules/\n",
		"src/part0.js": "exports.pad = require('lodash/padStart')\n" +
			"exports.pause = () => new Promise((resolve) => setTimeout(resolve, process.env." + pauseVariable + "))\n",
		"test/part0.test.js": "test('counts', () => require('fs').appendFileSync(process.env." + runsVariable +
			", 'ran\\n'))\n",
	}, size, nodePart)
}

// nodeFunctions returns source files, and one file with a test for each.
func nodeFunctions(group string, count, width int) files {
	const source = "module.exports = () => require('./part0').pad('1', %d)\n"
	const test = `test('%[1]s', async () => {
  await require('../src/part0').pause()
  expect(require('../src/%[1]s')()).toHaveLength(%[2]d)
})
`
	written := files{}
	for i := range count {
		name := fmt.Sprintf("%sname%d", group, i)
		written["src/"+name+".js"] = fmt.Sprintf(source, width)
		written["test/"+group+".test.js"] += fmt.Sprintf(test, name, width)
	}
	return written
}

func nodePart(n, width int) files {
	return nodeFunctions(fmt.Sprintf("part%d", n), filesPerPart, width)
}

func nodeFeature(n int) files { return nodeFunctions(fmt.Sprintf("feature%d", n), 1, firstWidth) }

func rustProject(size int) files {
	const source = `use std::{env, fs, io::Write, thread, time::Duration};

pub fn pause() {
    thread::sleep(Duration::from_millis(env::var("` + pauseVariable + `").unwrap().parse().unwrap()))
}

pub fn count() {
    let runs = fs::File::options().create(true).append(true).open(env::var("` + runsVariable + `").unwrap());
    writeln!(runs.unwrap(), "ran").unwrap()
}

#[test]
fn counts() { count() }
`
	const crate = "[package]\nname = \"part%d\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
	const record = "#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]\n" +
		"pub struct Record%d { pub id: u64, pub name: String, pub tags: Vec<String> }\n"
	project := withParts(files{
		".gitignore": "target/\n", "Cargo.toml": "[workspace]\nresolver = \"2\"\nmembers = [\"part*\"]\n",
		"part0/Cargo.toml": fmt.Sprintf(crate, 0), "part0/src/lib.rs": source,
	}, size, rustPart)
	for n := 1; n <= size/filesPerPart; n++ {
		project[fmt.Sprintf("part%d/Cargo.toml", n)] = fmt.Sprintf(crate, n) +
			"\n[dependencies]\npart0 = { path = \"../part0\" }\n"
		lib := fmt.Sprintf("part%d/src/lib.rs", n)
		for i := range filesPerPart {
			project[lib] += fmt.Sprintf("pub mod name%d;\n", i)
		}
		// These give the compiler its work.
		for i := range size / 2 {
			project[lib] += fmt.Sprintf(record, i)
		}
	}
	// Tasks that each declared a module would conflict.
	for n := 1; n <= sideBySide; n++ {
		project["part1/src/lib.rs"] += fmt.Sprintf("pub mod feature%d;\n", n)
		project[fmt.Sprintf("part1/src/feature%d.rs", n)] = ""
	}
	return project
}

const rustFunction = "pub fn text() -> String { format!(\"{:>%d}\", 1) }\n"

func rustPart(n, width int) files {
	const test = "\n#[test]\nfn part%d_name%d() {\n    part0::pause();\n    assert_eq!(text().len(), %d)\n}\n"
	part := files{}
	for i := range filesPerPart {
		part[fmt.Sprintf("part%d/src/name%d.rs", n, i)] = fmt.Sprintf(rustFunction+test, width, n, i, width)
	}
	return part
}

func rustFeature(n int) files {
	const test = "#[test]\nfn feature%[1]d_pads() {\n    part0::pause();\n" +
		"    assert_eq!(part1::feature%[1]d::text().len(), %[2]d)\n}\n"
	return files{
		fmt.Sprintf("part1/src/feature%d.rs", n):   fmt.Sprintf(rustFunction, firstWidth),
		fmt.Sprintf("part1/tests/feature%d.rs", n): fmt.Sprintf(test, n, firstWidth),
	}
}
