package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	worker, reviewer = "worker", "reviewer"
	// witness is the check. It keeps its own record of the code that it passed: each file is one word, never used twice.
	// A test file fails without its source.
	// It lets be a BUG that has landed under a waiver, which would otherwise fail every task after it.
	witness = `for test in *_test.txt; do [ ! -e "$test" ] || [ -e "${test%_test.txt}.txt" ] || exit 1; done
! grep -hs BUG *.txt | grep -vxFf "$PASSED.excused" && echo $(cat *.txt) >> "$PASSED"` + "\n"
)

// walker runs notch in a repository of its own, and judges each new tick by what it has seen for itself.
type walker struct {
	t              *testing.T
	workflow, repo string
	passed         string // the witness's file
	excused        string // the words that have landed under a waiver
	env, ids       []string
	input          string      // for the next command
	onReply        func(reply) // for the next command too
	words          int
	added          bool // a task has been added to the plan
	seen           map[string]int

	ticked, everTicked, implemented map[string]bool
	// approved holds, by task and stage, the work that a review last passed. waived holds the gates that were excused.
	approved map[string]string
	waived   map[string][]string
}

type card struct {
	ID, Status, Stage, Worktree, Proof string
	Experts                            []string
}

type reply struct {
	OK, Complete   bool
	Commit         string
	Next           []string
	Task           card
	Ready, Blocked []card
	Tasks          []card
	Error          struct{ Code, Message, Fix string }
}

// needsPerson is the exit status of a reply whose fix is a person's.
const needsPerson = 4

// notForAgents matches a fix that goes round a gate, is a person's decision or discards work.
var notForAgents = regexp.MustCompile(`--(override|include|expect-fail|no-verify|manual|take-over|hard)\b|notch (waive|adopt|approve|resolve|reset)\b|git .*\bclean\b|\brm -`)

// goOn holds the commands that go on to the landing by themselves.
var goOn = []string{"report", "review", "commit", "log"}

var box = regexp.MustCompile(`(?m)^- \[(.)\] (\S+)\. `)

func newWalker(t *testing.T, workflow string, seen map[string]int) *walker {
	dir := t.TempDir()
	w := &walker{
		t: t, workflow: workflow, repo: filepath.Join(dir, "repo"), passed: filepath.Join(dir, "passed"), seen: seen,
		ticked: map[string]bool{}, everTicked: map[string]bool{}, implemented: map[string]bool{}, approved: map[string]string{}, waived: map[string][]string{},
	}
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "PASSED=" + w.passed, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C", "NOTCH_ACTOR=" + worker}
	for _, match := range box.FindAllStringSubmatch(courses[workflow].plan, -1) {
		w.ids = append(w.ids, match[2])
	}
	for name, text := range map[string]string{
		"../.gitconfig": "[user]\nname = tester\nemail = tester@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n", "../passed": "", "../passed.excused": "",
		"notch.toml": fmt.Sprintf("workflow = %q\n[checks]\ntest = \"sh check.sh\"\n", workflow), "check.sh": witness, "home.txt": "home\n",
		planDir + "/tasks.md": courses[workflow].plan, planDir + "/requirements.md": "A\n", planDir + "/design.md": "A\n", planDir + "/test-design.md": "A\n",
	} {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.repo, name)), 0o777))
		w.must(os.WriteFile(filepath.Join(w.repo, name), []byte(text), 0o666))
	}
	w.git("init", "-qb", "main")
	w.git("add", ".")
	w.git("commit", "-qm", "Begin")
	if workflow == "tdd" {
		w.notch("approve")
	}
	return w
}

func (w *walker) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *walker) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.repo, w.env
	return cmd
}

func (w *walker) git(args ...string) string {
	out, err := w.command("git", args...).CombinedOutput()
	if err != nil && args[0] != "grep" {
		w.t.Fatalf("git %q: %s", args, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// notch runs a command, which may be refused but must answer in the agreed form. Then it looks at the boxes.
func (w *walker) notch(args ...string) (got reply) {
	cmd := w.command("notch", append(args, "--json")...)
	input := w.input
	cmd.Stdin, w.input = strings.NewReader(input), ""
	if slices.Contains(goOn, args[0]) && (w.seen["land"] == 0 || w.seen["commands"]%3 == 0) {
		// As an agent of `notch run`, whose commands do one stage each, so that the walks also stop at the later ones.
		cmd.Env = append(slices.Clip(cmd.Env), "NOTCH_RESULT=stepwise")
		if i := slices.Index(args, "--as"); i >= 0 {
			cmd.Env = append(cmd.Env, "NOTCH_ACTOR="+args[i+1])
		}
	}
	out, _ := cmd.Output()
	if err := json.Unmarshal(out, &got); err != nil || got.OK != cmd.ProcessState.Success() || !got.OK && slices.Contains([]string{"", "failed", "git_failed", "file_error", "bad_journal"}, got.Error.Code) {
		w.t.Fatalf("notch %q: %v, %v in %s", args, cmd.ProcessState, err, out)
	}
	if w.onReply != nil {
		w.onReply(got)
		w.onReply = nil
	}
	// The fix of a person's own command is for that person.
	forAgent := !got.OK && cmd.ProcessState.ExitCode() != needsPerson && !notForAgents.MatchString("notch "+args[0])
	if forAgent && (got.Error.Fix == "" || notForAgents.MatchString(got.Error.Fix)) {
		w.t.Fatalf("notch %q: no agent may run the fix of %s", args, out)
	}
	if args[0] == "show" || args[0] == "next" || args[0] == "list" {
		return got
	}
	w.t.Logf("notch %s: %s", strings.Join(args, " "), cmp.Or(got.Error.Code, got.Task.Stage, got.Task.Status))
	w.seen["commands"]++
	w.seen[got.Task.Stage]++
	if !got.OK {
		w.seen["refused"]++
	}
	if forAgent {
		w.tryFix(args, input, got)
	}
	now := w.ticks()
	for _, id := range w.ids {
		// Waiving a verdict gives back the ticks that it took.
		if now[id] && !w.ticked[id] && (args[0] != "waive" || !w.everTicked[id]) {
			w.judgeTick(id, args)
		}
	}
	w.ticked = now
	return got
}

func (w *walker) ticks() map[string]bool {
	text, err := os.ReadFile(filepath.Join(w.repo, planDir, "tasks.md"))
	w.must(err)
	ticked := map[string]bool{}
	for _, match := range box.FindAllStringSubmatch(string(text), -1) {
		if match[1] == "x" {
			ticked[match[2]] = true
		}
	}
	return ticked
}

func (w *walker) judgeTick(id string, args []string) {
	if args[0] != "done" && !slices.Contains(goOn, args[0]) || args[1] != id {
		w.t.Fatalf("task %s is ticked by: notch %q", id, args)
	}
	waived := w.waived[id]
	if w.notch("show", id).Task.Proof != "waived" {
		waived = nil
	}
	passed, err := os.ReadFile(w.passed)
	w.must(err)
	work := w.work(card{ID: id})
	if id != judge {
		work = w.git("grep", "-h", "", "HEAD", "--", id+".txt", id+"_test.txt")
		excused := slices.ContainsFunc(waived, func(gate string) bool { return !strings.HasSuffix(gate, "review") })
		if code := w.git("grep", "-h", "", "HEAD", "--", "*.txt"); !excused && !slices.Contains(strings.Split(string(passed), "\n"), code) {
			w.t.Fatalf("task %s is ticked for %q, and the check has passed only:\n%s", id, code, passed)
		}
	}
	if len(waived) > 0 {
		w.excused += strings.ReplaceAll(work, " ", "\n") + "\n"
		w.must(os.WriteFile(w.passed+".excused", []byte(w.excused), 0o666))
	}
	for _, stage := range courses[w.workflow].reviews[id] {
		if last := w.approved[id+" "+stage]; last != "saw "+work && !slices.Contains(waived, stage) {
			w.t.Fatalf("task %s is ticked for %q, and its %s %q", id, work, stage, last)
		}
		delete(w.approved, id+" "+stage)
	}
	w.waived[id], w.everTicked[id] = nil, true
	w.seen["ticks"]++
}

// move runs one of the task's commands.
func (w *walker) move(task card, command string, flags ...string) reply {
	got := w.notch(append([]string{command, task.ID}, flags...)...)
	if got.OK && command == "waive" {
		w.waived[task.ID] = append(w.waived[task.ID], flags[1])
	}
	if got.OK && command == "start" && task.ID != judge {
		w.implemented[task.ID], w.implemented[judge] = true, true
	}
	return got
}

// edit gives the files of a task in flight new words.
func (w *walker) edit(task card, word string) {
	if task.ID != judge && (task.Status == "in_progress" || task.Status == "needs_human") {
		w.write(cmp.Or(task.Worktree, w.repo), task.ID+".txt", word)
		w.write(cmp.Or(task.Worktree, w.repo), task.ID+"_test.txt", "test")
	}
}

func (w *walker) write(dir, name, word string) {
	w.words++
	w.t.Logf("write %s: %s%d", name, word, w.words)
	w.must(os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "%s%d\n", word, w.words), 0o666))
}

// work returns the words of the files that a review of the task is about.
func (w *walker) work(task card) string {
	pattern := task.ID + "*.txt"
	if task.ID == judge {
		pattern = "*.txt"
	}
	names, _ := filepath.Glob(filepath.Join(cmp.Or(task.Worktree, w.repo), pattern))
	var words []string
	for _, name := range names {
		text, err := os.ReadFile(name)
		w.must(err)
		words = append(words, strings.TrimSpace(string(text)))
	}
	return strings.Join(words, " ")
}
