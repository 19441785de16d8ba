package results

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var record = flag.Bool("record", false, "run the real runners, and store what they print and report")

// A recording is one command in the project of a file of testdata/runs. testdata/README.md has the layout.
type recording struct {
	archive *txtar.Archive
	name    string
}

func (r recording) prefix() string { return "runs/" + r.name + "/" }

func (r recording) file(name string) string {
	at := slices.IndexFunc(r.archive.Files, func(f txtar.File) bool { return f.Name == r.prefix()+name })
	if at < 0 {
		return ""
	}
	return string(r.archive.Files[at].Data)
}

func recordingsIn(t *testing.T, file string) []recording {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var all []recording
	for _, f := range archive.Files {
		if strings.HasPrefix(f.Name, "runs/") && path.Base(f.Name) == "command" {
			all = append(all, recording{archive, path.Base(path.Dir(f.Name))})
		}
	}
	return all
}

// project writes the recording's project into a new folder.
func (r recording) project(t *testing.T) string {
	dir := newTree(t.TempDir()).resolved
	for _, f := range r.archive.Files {
		if !strings.HasPrefix(f.Name, "runs/") {
			writeFile(t, filepath.Join(dir, f.Name), string(f.Data))
		}
	}
	return dir
}

func install(t *testing.T, command, dir string, options Options) *Hooks {
	t.Helper()
	hooks, err := Install(command, dir, append(os.Environ(), "CI=true", "NO_COLOR=1"), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hooks.Remove)
	return hooks
}

func execute(t *testing.T, hooks *Hooks, dir string) (output string, exit int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-c", hooks.Command)
	cmd.Dir, cmd.Env = dir, hooks.Env
	printed, err := cmd.CombinedOutput()
	if exited := new(exec.ExitError); err != nil && !errors.As(err, &exited) {
		t.Fatal(err)
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

func finish(hooks *Hooks, dir, output string, exit int) (run Run, shown string) {
	var lines []string
	reader := NewReader(dir, func(line string) { lines = append(lines, line) })
	for line := range strings.Lines(output) {
		reader.Line(Plain(line))
	}
	run = reader.Finish(hooks, exit)
	return run, strings.Join(lines, "\n")
}

// replay puts back what the command had printed and written, and reads that.
func (r recording) replay(t *testing.T) (run Run, exit int, shown string) {
	dir := r.project(t)
	hooks := install(t, r.file("command"), dir, Options{})
	for _, f := range r.archive.Files {
		for folder, root := range map[string]string{"hooks/": hooks.dir, "wrote/": dir} {
			if name, found := strings.CutPrefix(f.Name, r.prefix()+folder); found {
				writeFile(t, filepath.Join(root, name), strings.ReplaceAll(string(f.Data), "/project", dir))
			}
		}
	}
	exit, _ = strconv.Atoi(strings.TrimSpace(r.file("exit")))
	run, shown = finish(hooks, dir, strings.ReplaceAll(r.file("output"), "/project", dir), exit)
	return run, exit, shown
}

// rerecord runs the command, and stores all but what is wanted of it.
func (r recording) rerecord(t *testing.T) {
	dir := r.project(t)
	hooks := install(t, r.file("command"), dir, Options{})
	output, exit := execute(t, hooks, dir)
	r.archive.Files = slices.DeleteFunc(r.archive.Files, func(f txtar.File) bool {
		name, isOwn := strings.CutPrefix(f.Name, r.prefix())
		return isOwn && name != "command" && name != "want"
	})
	store := func(name, text string) {
		text = strings.NewReplacer(dir, "/project", hooks.dir, "/hooks").Replace(text)
		r.archive.Files = append(r.archive.Files, txtar.File{Name: r.prefix() + name, Data: []byte(scrub(text))})
	}
	store("exit", fmt.Sprintln(exit))
	store("output", output)
	reports, _ := filepath.Glob(hooks.path("reports", "*"))
	for i, report := range reports {
		name := fmt.Sprint(i, filepath.Ext(report))
		if strings.HasPrefix(filepath.Base(report), "junit.") {
			name = filepath.Base(report)
		}
		store("hooks/reports/"+name, readFile(t, report))
	}
	for _, mark := range []string{"verbose-go", "nextest"} {
		if _, err := os.Stat(hooks.path(mark)); err == nil {
			store("hooks/"+mark, "")
		}
	}
	for _, report := range hooks.reports.matches() {
		store("wrote/"+hooks.reports.tree.relative(report), readFile(t, report))
	}
}

// scrub takes out what tells of the machine.
func scrub(text string) string {
	for _, change := range [][2]string{
		{`(?s)<properties>.*?</properties>`, ""},
		{`(\.\./)+[^\s:"'\\]*/(node_modules|lib)/`, "/tools/$2/"},
		{`[./]*notch-results-\d+/node_modules`, "/hooks"},
		{` hostname="[^"]*"`, ""},
		{`(\.\./)*\.*/(tmp|root|home|dev/shm)/[^\s:"'\\]*/(node_modules|lib|bin)/`, "/tools/$3/"},
		{`(\.\./)*\.*/(tmp|root|home|dev/shm)/[^\s:"'\\]*`, "/elsewhere"},
	} {
		text = regexp.MustCompile(change[0]).ReplaceAllString(text, change[1])
	}
	return text
}

// describe gives a run in the form of a recording's want, in which the order of tests does not matter.
func describe(run Run, exit int) string {
	c := run.Counts
	lines := []string{fmt.Sprintf("%v: %d passed, %d failed, %d skipped, %d expected to fail; %s",
		run.Runners, c.Passed, c.Failed, c.Skipped, c.ExpectedFailures, cmp.Or(run.Flaw(exit), "no flaw"))}
	if run.Nameless {
		lines = append(lines, "nameless")
	}
	for _, unit := range run.Broken {
		lines = append(lines, fmt.Sprint("broken ", unit))
	}
	for _, unit := range run.Unfinished {
		lines = append(lines, fmt.Sprint("unfinished ", unit))
	}
	for _, test := range run.Tests {
		lines = append(lines, fmt.Sprint(test.Outcome, " ", test))
	}
	slices.Sort(lines[1:])
	return strings.Join(lines, "\n") + "\n"
}

func TestRecordedRuns(t *testing.T) {
	files, _ := filepath.Glob("testdata/runs/*.txtar")
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		for _, r := range recordingsIn(t, file) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+r.name, func(t *testing.T) {
				if *record {
					r.rerecord(t)
					slices.SortStableFunc(r.archive.Files, byRecording)
					writeFile(t, file, string(txtar.Format(r.archive)))
				}
				run, exit, _ := r.replay(t)
				if got := describe(run, exit); got != r.file("want") {
					t.Errorf("got\n%swant\n%s", got, r.file("want"))
				}
			})
		}
	}
}

// byRecording puts the project first, and then keeps each recording's files together.
func byRecording(a, b txtar.File) int {
	owner := func(f txtar.File) string {
		rest, isRecorded := strings.CutPrefix(f.Name, "runs/")
		if !isRecorded {
			return ""
		}
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	return cmp.Compare(owner(a), owner(b))
}

func recorded(t *testing.T, runner, name string) recording {
	t.Helper()
	all := recordingsIn(t, "testdata/runs/"+runner+".txtar")
	return all[slices.IndexFunc(all, func(r recording) bool { return r.name == name })]
}

func TestAFailureIsShownWithoutPassingTests(t *testing.T) {
	for _, c := range []struct{ runner, name, shown, hidden string }{
		{"go", "mixed", "got 3, want 4", "TestAdds|a passing test's log|=== RUN|^ok"},
		{"go", "mixed", "undefined: missing", "TestSkips"},
		{"go", "json", "got 1, want 2", `"Action"|TestAdds|a passing test's log`},
		{"go", "panic", "panic: boom", "TestFirst"},
		{"go", "exit-midway", "TestExits", "TestFirst"},
		{"node", "mixed", "got 1, want 2", "adds|node:internal/"},
		{"node", "24-mixed", "got 1, want 2", "✔|node:internal/"},
		{"cargo", "mixed", "got 1", "adds"},
		{"cargo", "nextest", "got 1", "PASS"},
		{"jest", "mixed", "got 1, want 2", "PASS|results written"},
		{"mocha", "mixed", "got 1, want 2", "adds"},
		{"unittest", "unhooked", "1 != 2", "test_adds"},
		{"pytest", "unhooked", "assert 1 == 2", "PASSED"},
	} {
		_, _, shown := recorded(t, c.runner, c.name).replay(t)
		if !strings.Contains(shown, c.shown) || regexp.MustCompile("(?m)"+c.hidden).MatchString(shown) {
			t.Errorf("%s/%s shows:\n%s", c.runner, c.name, shown)
		}
	}
}
