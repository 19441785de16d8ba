package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/notch/notch/state/audit"
)

const auditedCommits = 10000

// BenchmarkAudit times `notch audit` as a whole process, on 10,000 commits to a repository of 1,000 files.
// A task makes four commits, as `start` and `done` do, and the rest change one file each.
func BenchmarkAudit(b *testing.B) {
	program := build(b)
	sample := landSample(b, program)
	for _, size := range []struct{ plans, tasks int }{{1, 5}, {25, 20}, {1, 500}, {120, 20}} {
		b.Run(fmt.Sprintf("%dx%d", size.plans, size.tasks), func(b *testing.B) {
			dir := b.TempDir()
			importHistory(b, dir, sample, size.plans, size.tasks)
			var peak int64
			var processor time.Duration // git's included
			for b.Loop() {
				command := exec.Command(program, "-C", dir, "audit", "--json")
				output, err := command.Output()
				var result audit.AuditResult
				if err != nil || json.Unmarshal(output, &result) != nil || result.Commits != auditedCommits ||
					result.Ticks.Proven != size.plans*size.tasks || result.Judged != size.plans*(1+2*size.tasks) {
					b.Fatalf("%v: %.1000s", err, output)
				}
				processor += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
				if usage, known := command.ProcessState.SysUsage().(*syscall.Rusage); known {
					peak = max(peak, usage.Maxrss)
				}
			}
			b.ReportMetric(float64(processor.Milliseconds())/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}

// sampleID is too long to turn up in a hash, so replacing it gives the records of any other task.
const sampleID = "987654321"

// sampleTask holds a task's records, by their paths in the plan's folder, at each of its two state commits.
type sampleTask struct{ started, landed map[string]string }

// landSample takes one task through the real commands.
func landSample(b *testing.B, program string) sampleTask {
	dir := b.TempDir()
	runScript(b, dir, `mkdir -p "$1"; echo "- [ ] $2. Write part $2" >"$1/tasks.md"; git init -q
		git config user.name bench; git config user.email bench@example.invalid
		"$0" init --test true --no-hooks; git add -A; git commit -qm Start; "$0" start "$2"`, program, planDir, sampleID)
	started := readRecords(b, dir)
	runScript(b, dir, `echo work >".worktrees/demo/$1/work"; "$0" verify "$1"; "$0" done "$1"`, program, sampleID)
	return sampleTask{started, readRecords(b, dir)}
}

func runScript(b *testing.B, dir, script string, args ...string) {
	command := exec.Command("sh", append([]string{"-ec", script}, args...)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
}

func readRecords(b *testing.B, dir string) map[string]string {
	folder, records := os.DirFS(filepath.Join(dir, planDir)), map[string]string{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "tasks.md" {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		records[name] = string(data)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return records
}

// importHistory writes the commits with `git fast-import`, and packs them as a server would.
func importHistory(b *testing.B, dir string, sample sampleTask, plans, tasks int) {
	stream, err := os.Create(filepath.Join(b.TempDir(), "stream"))
	if err != nil {
		b.Fatal(err)
	}
	defer stream.Close()
	h := &historyWriter{Writer: bufio.NewWriter(stream), sample: sample, tasks: tasks}
	h.commit()
	h.file("notch.toml", "[checks]\ntest = \"true\"\n")
	for i := range 1000 {
		h.code(i)
	}
	for p := range plans {
		h.folder = path.Join(path.Dir(planDir), fmt.Sprint("plan-", p))
		h.commit()
		h.plan(0, " ")
		for task := 1; task <= tasks; task++ {
			h.task(task)
			for h.commits < auditedCommits*(p*tasks+task)/(plans*tasks) {
				h.commit()
				h.code(h.commits)
			}
		}
	}
	if err := h.Flush(); err != nil {
		b.Fatal(err)
	}
	runScript(b, dir, `git init -q -b main; git fast-import --quiet <"$0"; git repack -adfq; git reset -q --hard`, stream.Name())
}

// historyWriter writes the input of `git fast-import`. A commit's mark is its number.
type historyWriter struct {
	*bufio.Writer
	sample         sampleTask
	folder         string
	tasks, commits int
}

func (h *historyWriter) commit() {
	h.commits++
	fmt.Fprintf(h, "commit refs/heads/main\nmark :%d\ncommitter bench <bench@example.invalid> %d +0000\ndata 6\nChange\n", h.commits, 1_700_000_000+h.commits)
}

func (h *historyWriter) file(name, content string) {
	fmt.Fprintf(h, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
}

func (h *historyWriter) code(n int) {
	h.file(fmt.Sprintf("d%d/%d", n%20, n/20%50), fmt.Sprintln("version", n))
}

// plan writes the plan with the tasks before the current one ticked, and those after it open.
func (h *historyWriter) plan(current int, mark string) {
	var text strings.Builder
	for task := 1; task <= h.tasks; task++ {
		box := " "
		if task < current {
			box = "x"
		} else if task == current {
			box = mark
		}
		fmt.Fprintf(&text, "- [%s] %d. Write part %[2]d\n  - Part %[2]d needs code and tests.\n", box, task)
	}
	h.file(h.folder+"/tasks.md", text.String())
}

func (h *historyWriter) task(task int) {
	h.stateCommit(task, "-", h.sample.started)
	h.commit()
	work := h.commits
	h.code(work)
	h.commit()
	fmt.Fprintf(h, "from :%d\nmerge :%d\n", work-1, work)
	h.code(work)
	h.stateCommit(task, "x", h.sample.landed)
}

func (h *historyWriter) stateCommit(task int, mark string, records map[string]string) {
	h.commit()
	h.plan(task, mark)
	renumber := strings.NewReplacer(sampleID, strconv.Itoa(task))
	for name, content := range records {
		h.file(path.Join(h.folder, renumber.Replace(name)), renumber.Replace(content))
	}
}
