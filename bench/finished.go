package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const settings = "plans = [\".spec-workflow/specs/*/tasks.md\"]\n\n[checks]\ntest = \"true\"\n"

// finishedTasks times the commands on a plan whose tasks have all landed, but for a last wave.
func finishedTasks() benchmark {
	const (
		// The last wave's tasks are 0.1, 0.2 and so on, whatever the size. A round's {n} counts from 1.
		next = "0.{n}"
		work = "echo {n} > .worktrees/demo/" + next + "/{n}.txt; "
	)
	b := benchmark{name: "Finished tasks", unit: "tasks", sizes: []int{1000, 10_000}, variants: []variant{
		{name: "notch next", write: finishedPlan, setUp: "notch hooks install", wantOutput: "Next: notch start 0."},
		{name: "notch status", wantOutput: " checked"},
		{name: "notch list", timed: lines("notch list --status done"), wantOutput: "7 Write part 7 (checked)"},
		{name: "notch show", timed: lines("notch show 7"), wantOutput: "(done, checked)"},
		{name: "notch prime", wantOutput: "notch start 0."},
		{name: "notch export", timed: lines("notch export --json"), wantOutput: `"checked"`},
		{
			name: "notch start", timed: lines("notch start " + next), wantOutput: "Started " + next,
			after: "notch release " + next + " --reason bench",
		},
		{
			name: "notch done", before: "notch start " + next + "; " + work + "notch verify " + next,
			timed: lines("notch done " + next), wantOutput: "(done, checked)",
		},
	}}
	for i := range b.variants {
		v := &b.variants[i]
		v.tasks, v.measureMemory = 1, true
		if v.timed == nil {
			v.timed = lines(v.name)
		}
	}
	return b
}

// audits times the audit of a history in which each task is one commit, or in which all are.
func audits() benchmark {
	audit := func(name string, largest int, write func(string, int) error, setUp script) variant {
		return variant{
			name: name, largest: largest, write: write, setUp: setUp,
			timed: lines("notch audit"), wantOutput: " checked", measureMemory: true,
		}
	}
	const load script = `git fast-import --quiet --force < "$PWD.history"; rm "$PWD.history"; git reset -q --hard`
	return benchmark{name: "Audit", unit: "tasks", sizes: []int{100, 1000, 10_000}, variants: []variant{
		audit("audit, a commit a task, plans of 100", 0, historyOf(smallPlan), load),
		audit("audit, a commit a task, one plan", 1000, historyOf(1000), load),
		audit("audit, one plan squashed", 0, squashedPlan, "cp -R \"$PWD.landed/.\" .; rm -r \"$PWD.landed\"; "+
			"git add -A; git commit -qm Squash; git repack -adq --window=0"),
	}}
}

// landing is the journal and the log that notch wrote for one task, from which those of any other are made.
type landing struct{ journal, logName, log string }

// model is the task of a landing. Nothing else in its files looks like that number.
var model = task{number: 987654321}

// landModel has notch land the model, in a repository of its own beside dir.
func landModel(dir string) (landing, error) {
	dir += ".model"
	defer os.RemoveAll(dir)
	if err := errors.Join(put(dir, "notch.toml", settings), notchPlan(dir, []task{model})); err != nil {
		return landing{}, err
	}
	land := exec.Command("sh", "-ec", `git init -q; git add -A; git commit -qm Start
		notch start $0; echo 1 > .worktrees/demo/$0/1.txt; notch verify $0; notch done $0`, strconv.Itoa(model.number))
	land.Dir = dir
	if output, err := land.CombinedOutput(); err != nil {
		return landing{}, fmt.Errorf("land a task: %w: %.500s", err, output)
	}
	logs, _ := filepath.Glob(filepath.Join(dir, planDir, "Implementation Logs", "*.md"))
	if len(logs) != 1 {
		return landing{}, fmt.Errorf("a landing left %d logs", len(logs))
	}
	journal, journalErr := os.ReadFile(filepath.Join(dir, planDir, "journal", strconv.Itoa(model.number)+".ndjson"))
	log, logErr := os.ReadFile(logs[0])
	return landing{string(journal), filepath.Base(logs[0]), string(log)}, errors.Join(journalErr, logErr)
}

// files returns the task's journal and log, by their paths from the plan's folder.
func (l landing) files(t task) map[string]string {
	rename := strings.NewReplacer(strconv.Itoa(model.number), strconv.Itoa(t.number), model.digest(), t.digest())
	return map[string]string{
		fmt.Sprintf("journal/%d.ndjson", t.number):         rename.Replace(l.journal),
		"Implementation Logs/" + rename.Replace(l.logName): rename.Replace(l.log),
	}
}

// digest is what a journal records of the task's text. Were it wrong, the tick would be stale and no run would count.
func (t task) digest() string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(t.title()+"\n"+t.body(), " ", "")))
	return hex.EncodeToString(sum[:10])
}

// landedPlan writes a plan of waves whose tasks have all landed, with more lines after them.
func landedPlan(dir string, size int, more string) error {
	landed, err := landModel(dir)
	if err != nil {
		return err
	}
	tasks := waves(size)
	for i, t := range tasks {
		tasks[i].done = true
		for name, text := range landed.files(t) {
			if err := put(dir, planDir+"/"+name, text); err != nil {
				return err
			}
		}
	}
	return errors.Join(put(dir, "notch.toml", settings), put(dir, planDir+"/tasks.md", planText(tasks)+more))
}

func finishedPlan(dir string, size int) error {
	var open strings.Builder
	for n := 1; n <= waveWidth; n++ {
		fmt.Fprintf(&open, "- [ ] 0.%d Write extra %[1]d\n  - _DependsOn: 1_\n", n)
	}
	return landedPlan(dir, size, open.String())
}

// openPlan writes a plan of waves in which nothing is done.
func openPlan(size int) []task {
	tasks := waves(size)
	for i := range tasks {
		tasks[i].done = false
	}
	return tasks
}

// squashedPlan writes an open plan, and beside dir the files that it has once every task has landed.
func squashedPlan(dir string, size int) error {
	return errors.Join(put(dir, "notch.toml", settings), notchPlan(dir, openPlan(size)),
		landedPlan(dir+".landed", size, ""))
}

// historyOf writes beside dir, for `git fast-import`, a history in which plans of at most that many tasks are
// written and then landed a task at a time.
func historyOf(perPlan int) func(dir string, size int) error {
	return func(dir string, size int) error {
		landed, err := landModel(dir)
		if err != nil {
			return err
		}
		file, err := os.Create(dir + ".history")
		if err != nil {
			return err
		}
		out := bufio.NewWriter(file)
		writeCommit(out, "", map[string]string{"notch.toml": settings})
		for first := 0; first < size; first += perPlan {
			folder := fmt.Sprintf("%s-%d/", planDir, first/perPlan)
			tasks := openPlan(min(perPlan, size-first))
			text := planText(tasks)
			writeCommit(out, folder, map[string]string{"tasks.md": text})
			for _, t := range tasks {
				text = strings.Replace(text, "- [ ]", "- [x]", 1)
				files := landed.files(t)
				files["tasks.md"] = text
				writeCommit(out, folder, files)
			}
		}
		return errors.Join(out.Flush(), file.Close(), put(dir, "notch.toml", settings))
	}
}

func writeCommit(out *bufio.Writer, folder string, files map[string]string) {
	fmt.Fprint(out, "commit refs/heads/main\ncommitter bench <bench@example.invalid> 1767225600 +0000\ndata 4\nWork\n")
	for name, text := range files {
		fmt.Fprintf(out, "M 100644 inline %s%s\ndata %d\n%s\n", folder, name, len(text), text)
	}
}
