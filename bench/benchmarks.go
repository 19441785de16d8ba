package main

import (
	"errors"
	"strings"
)

const (
	initWithWorktrees script = `notch init --test true; git add -A; git commit -qm Configure; `
	initInHome        script = `printf 'worktrees = false\n[checks]\ntest = "true"\n' > notch.toml; ` +
		initWithWorktrees
)

func words(line string) command { return strings.Fields(line) }

func lines(commands ...string) []command {
	timed := make([]command, len(commands))
	for i, line := range commands {
		timed[i] = words(line)
	}
	return timed
}

// planOf writes a plan of the benchmark's size.
func planOf(write format) func(string, int) error {
	return func(dir string, size int) error { return write(dir, waves(size)) }
}

const smallPlan = 100

// project writes a small plan among as many files as the benchmark's size.
func project(dir string, size int) error {
	return errors.Join(notchPlan(dir, waves(smallPlan)), sourceFiles(dir, size))
}

func benchmarks() []benchmark {
	return []benchmark{
		ready(), finishedTasks(), audits(), commits(), longOutput(), largeSuites(),
	}
}

func ready() benchmark {
	return benchmark{name: "What is ready", unit: "tasks", sizes: []int{1000, 10_000}, variants: []variant{
		{
			name: "notch next", write: planOf(notchPlan), setUp: initInHome, timed: lines("notch next"),
			wantOutput: "Next: notch start {first}\n", measureMemory: true,
		},
		{
			name: "tk ready", needs: "tk", write: planOf(ticketPlan), timed: lines("tk ready"),
			wantOutput: "t-{first} ", measureMemory: true,
		},
		{
			name: "backlog task list", needs: "backlog", write: planOf(backlogPlan),
			timed: lines("backlog task list --ready --plain"), wantOutput: "TASK-{first} ", measureMemory: true,
		},
		{
			name: "openspec instructions", needs: "openspec", write: planOf(openSpecPlan),
			timed: lines("openspec instructions apply --change demo"), wantOutput: "Write part {first}\n",
			measureMemory: true,
		},
		{
			name: "task-master next", needs: "task-master", write: planOf(taskMasterPlan),
			timed: lines("task-master next"), wantOutput: "Write part {first} ", measureMemory: true,
		},
	}}
}

// hookRefuses fails unless a hook stops a tick by hand, so that one which is off cannot win.
const hookRefuses script = `sed 's/^- \[ \]/- [x]/' ` + planDir + `/tasks.md > ticked
	mv ticked ` + planDir + `/tasks.md
	if git commit -qam Tick; then exit 1; fi; git checkout -q .; `

// commits times a commit of a Markdown file, since the hooks' filter must tell that from a plan.
func commits() benchmark {
	const (
		tree   = ".worktrees/demo/{first}"
		strict = initWithWorktrees + "notch hooks install --strict; " + hookRefuses
		inTree = "notch start {first}; sleep 1.1; git -C " + tree + " status"
	)
	commit := func(name, dir string, setUp script) variant {
		return variant{
			name: name, write: project, tasks: smallPlan, setUp: setUp,
			before: script("cd " + dir + "; echo {n} > README.md; git add README.md"),
			timed:  lines("git -C " + dir + " commit -qm Edit"),
		}
	}
	return benchmark{name: "A commit that touches no plan", unit: "files", sizes: []int{1000}, variants: []variant{
		commit("no hook", ".", ""),
		commit("in home", ".", initWithWorktrees+hookRefuses+"notch start {first}"),
		commit("in a task's worktree", tree, initWithWorktrees+hookRefuses+inTree),
		commit("in home, --strict", ".", strict+"notch start {first}"),
		commit("in a task's worktree, --strict", tree, strict+inTree),
	}}
}
