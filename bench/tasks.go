package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const wholeTasksName = "A whole task"

// sideBySide is how many tasks are verified before any of them lands.
const sideBySide = 10

// taskCosts is what one project measured.
type taskCosts struct {
	toolchain       string
	install, checks time.Duration
	adding, editing taskCost
	// runsSideBySide counts the full runs of the suite for all of those tasks.
	runsSideBySide int
}

// taskCost is that of one task, from `start` to `done`.
type taskCost struct {
	start, whole time.Duration
	fullRuns     int
}

// wholeTasks sets tasks beside their project's own install and checks, in each language that is installed.
func wholeTasks(scratch string, o options, out io.Writer) error {
	var all []taskCosts
	for _, l := range toolchains() {
		if _, err := exec.LookPath(l.needs); err != nil {
			continue
		}
		costs, err := l.measure(filepath.Join(scratch, l.name), min(fullSize, o.largest))
		if err != nil {
			return fmt.Errorf("%s, %s: %w", wholeTasksName, l.name, err)
		}
		all = append(all, costs)
	}
	printTaskCosts(out, all)
	return nil
}

func (l toolchain) measure(scratch string, size int) (taskCosts, error) {
	costs := taskCosts{toolchain: l.name}
	large := &workshop{scratch: scratch, dir: filepath.Join(scratch, "large")}
	costs.install = large.setUp(l, size)
	// The first runs fill the build caches and the check tree. They are not timed, and so need not pause.
	large.run(l.checks, "")
	large.task(1, l.feature(1), "notch verify 1", "proven")
	large.pause = l.pause
	costs.checks = large.run(l.checks, "")
	costs.adding = large.task(2, l.feature(2), "notch verify 2", "proven")
	costs.editing = large.task(3, l.part(1, firstWidth+1),
		"notch verify 3 --json | grep tests_lost; notch verify 3 --override asked", "overridden")
	if large.err != nil {
		return costs, large.err
	}
	// A count does not depend on the project's size.
	small := &workshop{scratch: scratch, dir: filepath.Join(scratch, "small")}
	small.setUp(l, filesPerPart)
	costs.runsSideBySide = small.verifyAllThenLand(l)
	return costs, errors.Join(small.err, os.RemoveAll(scratch))
}

// workshop is a generated project. After its first failure, which err holds, it runs nothing more.
type workshop struct {
	scratch, dir string
	pause        time.Duration
	err          error
}

// setUp returns how long the project's install took.
func (w *workshop) setUp(l toolchain, size int) time.Duration {
	// Tasks that declare no dependencies would wait for each other.
	tasks := []task{{number: sideBySide + 1, done: true}}
	for n := 1; n <= sideBySide; n++ {
		tasks = append(tasks, task{number: n, needs: []int{sideBySide + 1}})
	}
	w.err = errors.Join(l.project(size).writeTo(w.dir), notchPlan(w.dir, tasks), put(w.dir+".runs", "log", ""))
	w.run(l.lock+"; git init -q; notch init; git add -A; git commit -qm Start", "")
	return w.run(l.install, "")
}

// task takes a task from `start` to `done`, where it must earn that label.
func (w *workshop) task(n int, change files, verify script, label string) taskCost {
	before := w.fullRuns()
	cost := taskCost{start: w.start(n, change)}
	cost.whole = cost.start + w.run(verify, "") + w.land(n, label)
	cost.fullRuns = w.fullRuns() - before
	return cost
}

// verifyAllThenLand returns the number of full runs, the first of the base among them.
func (w *workshop) verifyAllThenLand(l toolchain) int {
	for n := 1; n <= sideBySide; n++ {
		w.start(n, l.feature(n))
		w.run(script("notch verify "+strconv.Itoa(n)), "")
	}
	for n := 1; n <= sideBySide; n++ {
		w.land(n, "proven")
	}
	return w.fullRuns()
}

func (w *workshop) start(n int, change files) time.Duration {
	took := w.run(script("notch start "+strconv.Itoa(n)), "")
	if w.err == nil {
		w.err = change.writeTo(filepath.Join(w.dir, ".worktrees", "demo", strconv.Itoa(n)))
	}
	return took
}

func (w *workshop) land(n int, label string) time.Duration {
	return w.run(script("notch done "+strconv.Itoa(n)), "(done, "+label+")")
}

func (w *workshop) runsFile() string { return filepath.Join(w.dir+".runs", "log") }

func (w *workshop) fullRuns() int {
	text, err := os.ReadFile(w.runsFile())
	w.err = errors.Join(w.err, err)
	return strings.Count(string(text), "\n")
}

// run times a script, whose output must hold a text.
func (w *workshop) run(s script, wantOutput string) time.Duration {
	if w.err != nil {
		return 0
	}
	process := exec.Command("sh", "-ec", string(s))
	process.Dir = w.dir
	process.Env = append(os.Environ(),
		runsVariable+"="+w.runsFile(), pauseVariable+"="+strconv.FormatInt(w.pause.Milliseconds(), 10),
		// Go's first build is cold only in a cache of its own.
		"GOCACHE="+filepath.Join(w.scratch, "go-build"), "TMPDIR="+w.scratch,
		"NPM_CONFIG_AUDIT=false", "NPM_CONFIG_FUND=false", "NPM_CONFIG_UPDATE_NOTIFIER=false")
	start := time.Now()
	output, err := process.CombinedOutput()
	took := time.Since(start)
	if err != nil {
		w.err = fmt.Errorf("%q: %w: %.2000s", s, err, output)
	} else if !strings.Contains(string(output), wantOutput) {
		w.err = fmt.Errorf("%q did not say %q: %.2000s", s, wantOutput, output)
	}
	return took
}

func printTaskCosts(out io.Writer, all []taskCosts) {
	row := func(name, goal string, cell func(taskCosts) string) {
		fmt.Fprintf(out, "| %s | %s |", name, goal)
		for _, costs := range all {
			fmt.Fprintf(out, " %s |", cell(costs))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out)
	row(wholeTasksName, "At most", func(c taskCosts) string { return c.toolchain })
	fmt.Fprintf(out, "|---|--:|%s\n", strings.Repeat("--:|", len(all)))
	row("The checks in home", "", func(c taskCosts) string { return number("%.1f s", c.checks.Seconds()) })
	row("The install, or a cold build", "", func(c taskCosts) string { return number("%.1f s", c.install.Seconds()) })
	row("Adds code and a test file, over the checks", "1.5", func(c taskCosts) string {
		return c.adding.over(c.checks, 1.5)
	})
	row("Edits old tests, over the checks", "2.5", func(c taskCosts) string { return c.editing.over(c.checks, 2.5) })
	row("`start`, over the install", "0.1", func(c taskCosts) string {
		return beside(max(c.adding.start, c.editing.start).Seconds()/c.install.Seconds(), 0.1)
	})
	row("Ten tasks side by side: full runs a task", "2", func(c taskCosts) string {
		return beside(float64(c.runsSideBySide)/sideBySide, 2)
	})
}

func (c taskCost) over(checks time.Duration, most float64) string {
	return fmt.Sprintf("%s; full runs: %d", beside(c.whole.Seconds()/checks.Seconds(), most), c.fullRuns)
}

// beside prints a ratio, and says if it is over its goal.
func beside(ratio, most float64) string {
	return fmt.Sprintf("%.2f", ratio) + missedIf(ratio > most)
}
