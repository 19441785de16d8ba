package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	waveWidth = 20
	planDir   = ".spec-workflow/specs/demo"
)

// task is one of a plan of waves, in which each task needs two of the wave before.
type task struct {
	number int
	needs  []int
	done   bool
}

func (t task) title() string { return fmt.Sprintf("Write part %d", t.number) }
func (t task) body() string  { return fmt.Sprintf("Part %d needs code and tests.", t.number) }

// needed lists the task's dependencies, each in the format.
func (t task) needed(format string) string {
	names := make([]string, len(t.needs))
	for i, number := range t.needs {
		names[i] = fmt.Sprintf(format, number)
	}
	return strings.Join(names, ", ")
}

// pick returns the first word for an open task, and the second for a finished one.
func (t task) pick(open, done string) string {
	if t.done {
		return done
	}
	return open
}

// firstReady returns the first open task of a plan of that size. A fifth is done, in whole waves.
func firstReady(size int) int { return size/5/waveWidth*waveWidth + 1 }

func waves(size int) []task {
	tasks := make([]task, size)
	for i := range tasks {
		tasks[i] = task{number: i + 1, done: i+1 < firstReady(size)}
		if before := i/waveWidth*waveWidth - waveWidth + 1; before > 0 {
			tasks[i].needs = []int{before + i%waveWidth, before + (i+1)%waveWidth}
		}
	}
	return tasks
}

// format writes a plan as one tool stores it.
type format func(dir string, tasks []task) error

func notchPlan(dir string, tasks []task) error { return put(dir, planDir+"/tasks.md", planText(tasks)) }

func planText(tasks []task) string {
	var text strings.Builder
	for _, t := range tasks {
		fmt.Fprintf(&text, "- [%s] %d. %s\n  - %s\n", t.pick(" ", "x"), t.number, t.title(), t.body())
		if t.needs != nil {
			fmt.Fprintf(&text, "  - _DependsOn: %s_\n", t.needed("%d"))
		}
	}
	return text.String()
}

func ticketPlan(dir string, tasks []task) error {
	return putEach(dir, tasks, func(t task) (string, string) {
		return fmt.Sprintf(".tickets/t-%d.md", t.number), fmt.Sprintf(
			"---\nid: t-%d\nstatus: %s\ndeps: [%s]\nlinks: []\n"+
				"created: 2026-01-01T00:00:00Z\ntype: task\npriority: 2\n---\n# %s\n\n%s\n",
			t.number, t.pick("open", "closed"), t.needed("t-%d"), t.title(), t.body())
	})
}

func backlogPlan(dir string, tasks []task) error {
	const config = "project_name: demo\ndefault_status: To Do\nstatuses: [\"To Do\", \"In Progress\", \"Done\"]\n" +
		"task_prefix: task\nremote_operations: false\nauto_commit: false\n"
	return errors.Join(put(dir, "backlog/config.yml", config), putEach(dir, tasks, func(t task) (string, string) {
		name := fmt.Sprintf("backlog/tasks/task-%d - %s.md", t.number, strings.ReplaceAll(t.title(), " ", "-"))
		return name, fmt.Sprintf(
			"---\nid: TASK-%d\ntitle: %s\nstatus: %s\n"+
				"created_date: '2026-01-01'\ndependencies: [%s]\n---\n\n## Description\n\n%s\n",
			t.number, t.title(), t.pick("To Do", "Done"), t.needed("TASK-%d"), t.body())
	}))
}

// openSpecPlan leaves the dependencies out, since OpenSpec has none.
func openSpecPlan(dir string, tasks []task) error {
	const change = "openspec/changes/demo/"
	var text strings.Builder
	for _, t := range tasks {
		fmt.Fprintf(&text, "- [%s] %d %s\n", t.pick(" ", "x"), t.number, t.title())
	}
	return errors.Join(
		put(dir, "openspec/config.yaml", "schema: spec-driven\n"),
		put(dir, change+"tasks.md", text.String()),
		put(dir, change+"proposal.md", "## Why\n\nTo be timed.\n"),
		put(dir, change+"design.md", "## Context\n\nNone.\n"),
		put(dir, change+"specs/demo/spec.md", "## ADDED Requirements\n"))
}

func taskMasterPlan(dir string, tasks []task) error {
	type row struct {
		ID           int    `json:"id"`
		Title        string `json:"title"`
		Description  string `json:"description"`
		Status       string `json:"status"`
		Priority     string `json:"priority"`
		Dependencies []int  `json:"dependencies"`
	}
	rows := make([]row, len(tasks))
	for i, t := range tasks {
		rows[i] = row{t.number, t.title(), t.body(), t.pick("pending", "done"), "medium", append([]int{}, t.needs...)}
	}
	text, err := json.MarshalIndent(rows, "", "  ")
	return errors.Join(err, put(dir, ".taskmaster/tasks/tasks.json", `{"master": {"tasks": `+string(text)+`}}`),
		put(dir, ".taskmaster/config.json", `{"global": {"anonymousTelemetry": false}}`))
}

// sourceFiles writes that many small files, a hundred to a folder.
func sourceFiles(dir string, count int) error {
	for i := range count {
		text := strings.Repeat(strconv.Itoa(i)+" is a line of a source file\n", 30)
		if err := put(dir, fmt.Sprintf("src/%d/%d.txt", i/100, i), text); err != nil {
			return err
		}
	}
	return nil
}

func putEach(dir string, tasks []task, file func(task) (name, text string)) error {
	for _, t := range tasks {
		name, text := file(t)
		if err := put(dir, name, text); err != nil {
			return err
		}
	}
	return nil
}

func put(dir, name, text string) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
