package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// provenPlan writes a plan of 1,000 tasks in waves of 20. All but the last are done, each with a copy of one real journal and log.
func provenPlan(b *testing.B, program string) (dir string) {
	const tasks = 1000
	dir = b.TempDir()
	writeWaves(b, dir, 1)
	setUp := exec.Command("sh", "-ec", `git init -q; git config user.name bench; git config user.email bench@example.invalid; git add -A; git commit -qm Start
		"$0" start 1; echo a > .worktrees/demo/1/a; "$0" verify 1; "$0" done 1`, program)
	setUp.Dir = dir
	if output, err := setUp.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	writeWaves(b, dir, tasks)
	file, journals := filepath.Join(dir, planDir, "tasks.md"), filepath.Join(dir, planDir, "journal")
	plan, errPlan := os.ReadFile(file)
	journal, errJournal := os.ReadFile(filepath.Join(journals, "1.ndjson"))
	err := errors.Join(errPlan, errJournal, os.WriteFile(file, bytes.Replace(plan, []byte("[ ]"), []byte("[x]"), tasks*4/5-1), 0o666))
	// With no digest, each copy is known by its title.
	journal = regexp.MustCompile(`,"text":\{[^}]*\}`).ReplaceAll(journal, nil)
	for id := 2; id < tasks && err == nil; id++ {
		copied := strings.NewReplacer(`"task":"1"`, fmt.Sprintf(`"task":"%d"`, id), "impl/demo/1", fmt.Sprint("impl/demo/", id), "part 1", fmt.Sprint("part ", id)).Replace(string(journal))
		err = os.WriteFile(filepath.Join(journals, fmt.Sprint(id, ".ndjson")), []byte(copied), 0o666)
	}
	if err != nil {
		b.Fatal(err)
	}
	return dir
}

// BenchmarkExport times `notch export --html` as a whole process.
func BenchmarkExport(b *testing.B) {
	program := build(b)
	dir := provenPlan(b, program)
	for b.Loop() {
		if page, err := exec.Command(program, "-C", dir, "export", "--html", "-").Output(); err != nil || !bytes.Contains(page, []byte("<b>999</b> checked")) {
			b.Fatalf("%v: %.3000s", err, page)
		}
	}
}

// BenchmarkWatch times a change from the rename of the plan to the frame that shows it. On Linux
// it also reports the CPU time that the process then takes in three idle seconds.
func BenchmarkWatch(b *testing.B) {
	program := build(b)
	dir := provenPlan(b, program)
	watch, file := exec.CommandContext(b.Context(), program, "-C", dir, "watch"), filepath.Join(dir, planDir, "tasks.md")
	watch.Env = append(os.Environ(), "NOTCH_TTY=100", "TERM=xterm")
	pipe, errPipe := watch.StdoutPipe()
	plan, errPlan := os.ReadFile(file)
	if err := errors.Join(errPipe, errPlan, watch.Start()); err != nil {
		b.Fatal(err)
	}
	lines := bufio.NewScanner(pipe)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			if !lines.Scan() {
				b.Fatal("watch has ended")
			}
		}
	}
	await("Write part 1000")
	for i := 0; b.Loop(); i++ {
		title := fmt.Sprintf("Edit %d.", i)
		if err := errors.Join(os.WriteFile(filepath.Join(dir, "new"), bytes.Replace(plan, []byte("Write part 1000"), []byte(title), 1), 0o666), os.Rename(filepath.Join(dir, "new"), file)); err != nil {
			b.Fatal(err)
		}
		await(title)
	}
	time.Sleep(time.Second)
	if before := cpuTime(watch.Process.Pid); before > 0 {
		time.Sleep(3 * time.Second)
		b.ReportMetric(float64((cpuTime(watch.Process.Pid) - before).Microseconds()), "idle-cpu-µs")
	}
}

// cpuTime is 0 where there is no /proc.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var spent time.Duration
		if data, err := os.ReadFile(thread); err == nil {
			_, _ = fmt.Sscan(string(data), &spent)
		}
		total += spent
	}
	return total
}
