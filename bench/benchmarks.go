package main

import (
	"errors"
	"fmt"
	"strings"
)

const (
	initWithWorktrees script = `notch init --test true; git add -A; git commit -qm Configure; `
	initInHome        script = `printf 'worktrees = false\n[checks]\ntest = "true"\n' > notch.toml; ` +
		initWithWorktrees
	// firstClaim leaves the repository as any start but a plan's first finds it.
	firstClaim script = `notch start {n}; notch release {n} --reason bench; `
	release    script = `notch release {n} --reason bench`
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
	return []benchmark{ready(), moves(), claims(), worktrees(), commits(), growth(), secondVerify()}
}

func planSizes() []int { return []int{100, 1000, 10_000, 100_000} }

func smallSizes() []int { return []int{100, 1000, 10_000} }

func ready() benchmark {
	return benchmark{name: "What is ready", unit: "tasks", sizes: planSizes(), variants: []variant{
		{
			name: "notch next", write: planOf(notchPlan), setUp: initInHome, timed: lines("notch next"),
			wantOutput: "Next: notch start {first}\n", measureMemory: true,
		},
		{
			name: "tk ready", needs: "tk", write: planOf(ticketPlan), timed: lines("tk ready"),
			wantOutput: "t-{first} ", measureMemory: true,
		},
		{
			name: "backlog task list", needs: "backlog", largest: 10_000, write: planOf(backlogPlan),
			timed: lines("backlog task list --ready --plain"), wantOutput: "TASK-{first} ", measureMemory: true,
		},
		{
			name: "openspec instructions", needs: "openspec", write: planOf(openSpecPlan),
			timed: lines("openspec instructions apply --change demo"), wantOutput: "Write part {first}\n",
			measureMemory: true,
		},
		{
			name: "task-master next", needs: "task-master", largest: 10_000, write: planOf(taskMasterPlan),
			timed: lines("task-master next"), wantOutput: "Write part {first} ", measureMemory: true,
		},
	}}
}

func moves() benchmark {
	return benchmark{name: "One change, uncommitted", unit: "tasks", sizes: planSizes(), variants: []variant{
		{
			name: "notch note", write: planOf(notchPlan), setUp: initInHome, timed: lines("notch note found-{n}"),
			wantOutput: "Noted",
		},
		{
			name: "notch waive", write: planOf(notchPlan), setUp: initInHome, before: "notch start {n}", after: release,
			timed: lines("notch waive {n} --gate implement --reason bench"), wantOutput: "Next: notch done {n}",
		},
		{
			name: "tk start", needs: "tk", write: planOf(ticketPlan), timed: lines("tk start t-{n}"),
			wantOutput: "in_progress",
		},
		{
			name: "backlog task edit", needs: "backlog", largest: 10_000, write: planOf(backlogPlan),
			timed: []command{{"backlog", "task", "edit", "{n}", "-s", "In Progress"}}, wantOutput: "TASK-{n}",
		},
	}}
}

func claims() benchmark {
	return benchmark{name: "A claim, committed", unit: "tasks", sizes: planSizes(), variants: []variant{
		{
			name: "notch start", write: planOf(notchPlan), setUp: initInHome + firstClaim, after: release,
			timed: lines("notch start {n}"), wantOutput: "Started {n} ",
		},
		{
			name: "tk start, git commit -a", needs: "tk", write: planOf(ticketPlan),
			timed: lines("tk start t-{n}", "git commit -am Start"), wantOutput: "1 file changed",
		},
	}}
}

// worktrees sets notch against the git commands that a person would type for the same result.
func worktrees() benchmark {
	const (
		tree     = ".worktrees/demo/{n}"
		mark     = `echo {n} >> ` + planDir + `/tasks.md; echo {n} >> ` + planDir + `/{n}.ndjson; `
		exclude  = `echo .worktrees >> .git/info/exclude`
		addState = "git add " + planDir
		addTree  = "git worktree add -q -b impl/{n} " + tree
		// An agent works for longer than the second in which git cannot trust a new worktree's files.
		work = `sleep 1.1; echo {n} > ` + tree + `/{n}.txt; `
	)
	start := lines(addState, "git commit -qm Start", addTree)
	remove := lines("git worktree remove "+tree, "git branch -qd impl/{n}")
	land := lines("git -C "+tree+" add -A", "git -C "+tree+" commit -qm Work",
		"git merge --no-ff -m Merge impl/{n}", addState, "git commit -qm Done")
	return benchmark{name: "Worktrees", unit: "files", sizes: []int{1000, 10_000}, variants: []variant{
		{
			name: "notch start", write: project, tasks: smallPlan, setUp: initWithWorktrees + firstClaim,
			after: release, timed: lines("notch start {n}"), wantOutput: "Started {n} ",
		},
		{
			name: "git: commit, add a worktree", write: project, tasks: smallPlan, setUp: exclude, before: mark,
			timed: start, after: asScript(remove),
		},
		{
			name: "notch done", write: project, tasks: smallPlan, setUp: initWithWorktrees,
			before: "notch start {n}; " + work + "notch verify {n}",
			timed:  lines("notch done {n}"), wantOutput: "(done, checked)",
		},
		{
			name: "git: commit, merge, commit, remove", write: project, tasks: smallPlan, setUp: exclude,
			before: mark + asScript(start) + work + "git -C " + tree + " status; " + mark,
			timed:  append(land, remove...), wantOutput: "{n}.txt",
		},
	}}
}

func asScript(commands []command) script {
	var text strings.Builder
	for _, c := range commands {
		text.WriteString(strings.Join(c, " ") + "; ")
	}
	return script(text.String())
}

// hookRefuses fails unless a hook stops a tick by hand, so that one which is off cannot win.
const hookRefuses script = `sed 's/^- \[ \]/- [x]/' ` + planDir + `/tasks.md > ticked
	mv ticked ` + planDir + `/tasks.md
	if git commit -qam Tick; then exit 1; fi; git checkout -q .; `

func commits() benchmark {
	b := benchmark{name: "A commit that touches no plan", unit: "files", sizes: smallSizes(), variants: []variant{
		{name: "no hook"},
		{name: "an empty shell hook", setUp: `mkdir -p .git/hooks; echo '#!/bin/sh' > .git/hooks/pre-commit; ` +
			`chmod +x .git/hooks/pre-commit`},
		{name: "notch", setUp: initWithWorktrees + hookRefuses},
		{name: "notch, a task in flight", setUp: initWithWorktrees + hookRefuses + "notch start {n}"},
		{name: "notch --strict", setUp: initWithWorktrees + "notch hooks install --strict; " + hookRefuses},
		{
			name: "lefthook, no command", needs: "lefthook",
			setUp: `printf 'pre-commit:\n  commands: {}\n' > lefthook.yml; ` +
				`lefthook install; test -x .git/hooks/pre-commit`,
		},
	}}
	for i := range b.variants {
		v := &b.variants[i]
		v.write, v.tasks = project, smallPlan
		v.before = "echo {n} > README.md; git add README.md"
		v.timed = lines("git commit -qm Edit")
	}
	// In a task's worktree the hook's filter takes any Markdown file for a plan's, so notch itself starts.
	const tree = ".worktrees/demo/{first}"
	b.variants = append(b.variants, variant{
		name: "notch, in a task's worktree", write: project, tasks: smallPlan,
		setUp:  initWithWorktrees + hookRefuses + "notch start {first}; sleep 1.1; git -C " + tree + " status",
		before: "cd " + tree + "; echo {n} > README.md; git add README.md",
		timed:  lines("git -C " + tree + " commit -qm Edit"),
	})
	return b
}

// growth multiplies what a plan gathers as it is worked on. The journals are copies of a real one, renumbered.
func growth() benchmark {
	finished := initInHome + landFirst + copyFirst("x")
	return benchmark{name: "Journals and records", unit: "of them", sizes: smallSizes(), variants: []variant{
		{
			name: "notch next, tasks finished", write: flatPlan, tasks: 1, setUp: finished, timed: lines("notch next"),
			wantOutput: "The plan is complete", measureMemory: true,
		},
		{
			name: "the same, journals deleted", write: flatPlan, tasks: 1,
			setUp: finished + "rm -r " + planDir + "/journal", timed: lines("notch next"),
			wantOutput: "The plan is complete", measureMemory: true,
		},
		{
			name: "notch status, tasks finished", write: flatPlan, tasks: 1, setUp: finished,
			timed: lines("notch status"), wantOutput: "done", measureMemory: true,
		},
		{
			name: "notch next, tasks in flight", write: flatPlan, tasks: 1,
			setUp: initWithWorktrees + "notch start 1; " + copyFirst("-"), timed: lines("notch next"),
			wantOutput: " more", measureMemory: true,
		},
		{
			name: "notch discoveries", write: longBoard, tasks: smallPlan, setUp: initInHome,
			timed: lines("notch discoveries"), wantOutput: "finding", measureMemory: true,
		},
		{
			name: "notch note", write: longBoard, tasks: smallPlan, setUp: initInHome,
			timed: lines("notch note found-{n}"), wantOutput: "Noted", measureMemory: true,
		},
	}}
}

const landFirst script = "notch start 1; echo 1 > 1.txt; notch verify 1; notch done 1; "

// copyFirst gives every task the mark, and the journal of task 1. With no digest, a copy is known by its title.
func copyFirst(mark string) script {
	return script(`cd ` + planDir + `; sed 's/^- \[ \]/- [` + mark + `]/' tasks.md > marked; mv marked tasks.md
		awk -v last="$(grep -c '^- ' tasks.md)" '{ events = events $0 "\n" } END { for (n = 2; n <= last; n++) {
			copy = events; gsub(/"task":"1"/, "\"task\":\"" n "\"", copy)
			gsub(/part 1"/, "part " n "\"", copy); gsub(/demo\/1"/, "demo/" n "\"", copy)
			gsub(/,"text":[{][^}]*[}]/, "", copy)
			file = "journal/" n ".ndjson"; printf "%s", copy > file; close(file) } }' journal/1.ndjson; cd "$OLDPWD"; `)
}

func flatPlan(dir string, size int) error {
	tasks := make([]task, size)
	for i := range tasks {
		tasks[i].number = i + 1
	}
	return notchPlan(dir, tasks)
}

func longBoard(dir string, size int) error {
	var board strings.Builder
	for i := range size {
		fmt.Fprintf(&board, `{"ts":"2026-01-01T00:00:00Z","worker":"%d","type":"note",`+
			`"data":{"summary":"finding %[1]d, in a sentence or so"}}`+"\n", i)
	}
	return errors.Join(notchPlan(dir, waves(smallPlan)), put(dir, planDir+"/discoveries.ndjson", board.String()))
}
