//go:build hosts

package hosttest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	planFolder = ".spec-workflow/specs/demo/"
	planFile   = planFolder + "tasks.md"
	designFile = planFolder + "design.md"
	design     = "# Design\n\nEach function has a file of its own.\n"

	doubleCode = "exports.double = (n) => 2 * n;\n"
	doubleTest = `const assert = require("node:assert");
require("node:test")("it doubles", () => assert.equal(require("./double.js").double(2), 4));
`
)

// project commits a Node project with a plan of one task. top holds further keys for notch.toml.
func (m *machine) project(workflow, top string) {
	m.write("package.json", `{"name": "demo", "version": "1.0.0", "scripts": {"test": "node --test"}}`+"\n")
	m.write(".gitignore", "node_modules\n")
	m.write("one.test.js", `require("node:test")("it starts", () => {});`+"\n")
	m.write("old.txt", "old\n")
	m.write(planFile, "## Phase 1\n\n- [ ] 1. Double a number that is given\n  - It returns twice its argument\n")
	m.write(designFile, design)
	m.write(planFolder+"requirements.md", "# Requirements\n\n1. Numbers can be doubled.\n")
	m.write(planFolder+"test-design.md", "# Tests\n\nOne for each function.\n")
	m.write("notch.toml", "workflow = \""+workflow+"\"\n"+top+"\n[checks]\ntest = \"npm test\"\n")
	m.shell(0, "git init -q -b main && git add -A && git commit -qm Begin")
}

// tree returns the path of a file in the task's worktree.
func (m *machine) tree(name string) string { return m.path(".worktrees/demo/1/" + name) }

// doubling returns the steps that do the task.
func (m *machine) doubling() []Step {
	return []Step{write(m.tree("double.js"), doubleCode), write(m.tree("double.test.js"), doubleTest)}
}

func run(command string) Step      { return Step{Action: Run, Text: command} }
func write(path, text string) Step { return Step{Action: Write, Path: path, Text: text} }

func always(steps ...Step) func(Conversation) []Step {
	return func(Conversation) []Step { return steps }
}

// handIn gives a report in the way that the brief asks.
func handIn(c Conversation, report string) Step {
	if found := regexp.MustCompile(`this shape to (\S+) `).FindStringSubmatch(c.Prompt()); found != nil {
		return write(found[1], report)
	}
	return Step{Action: Answer, Text: report}
}

var samples = flag.String("record", "", "the folder in which to keep the hosts' outputs, as samples for preset's tests")

// record keeps what an agent printed, less what is particular to this machine.
func (m *machine) record(name, output string) {
	if *samples == "" {
		return
	}
	output = strings.ReplaceAll(output, m.root, "/scratch")
	output = regexp.MustCompile(`(file://)?/[^\s"']*/node_modules/`).ReplaceAllString(output, "/hosts/")
	file := filepath.Join(*samples, m.host, name+".txt")
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(output), 0o666); err != nil {
		m.Fatal(err)
	}
}
