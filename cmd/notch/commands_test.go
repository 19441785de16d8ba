package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

const planDir = ".spec-workflow/specs/demo"

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

func scriptCommands() map[string]scriptCommand {
	return map[string]scriptCommand{
		"project":     withArgs(0, project),
		"exits":       withArgs(2, exits),
		"json":        withArgs(2, jsonField),
		"write":       withArgs(2, func(ts *testscript.TestScript, args []string) { writeLines(ts, args, os.O_TRUNC) }),
		"append":      withArgs(2, func(ts *testscript.TestScript, args []string) { writeLines(ts, args, os.O_APPEND) }),
		"replace":     withArgs(3, replace),
		"showlog":     withArgs(1, showLog),
		"inflight":    withArgs(1, inFlight),
		"savejournal": withArgs(1, saveJournal),
		"samejournal": withArgs(1, sameJournal),
		"example":     withArgs(3, example),
		"quoted":      withArgs(1, quoted),
		"work":        withArgs(1, work),
		"tddproject":  withArgs(0, tddProject),
		"advance":     withArgs(2, advance),
		"freeport":    withArgs(0, freePort),
		"event":       withArgs(2, hostEvent),
		"clones":      withArgs(1, clones),
		"in":          withArgs(1, inClone),
		"survives":    withArgs(1, survives),
		"cycle":       withArgs(0, cycle),
		"resaved":     withArgs(4, resaved),
		"pastes":      withArgs(1, pastes),
		"nowhere":     withArgs(1, nowhere),
		"thaw":        withArgs(1, thaw),
		"openswhole":  withArgs(0, opensWhole),
		"atmost":      withArgs(2, atMost),
	}
}

func condition(name string) (bool, error) {
	switch name {
	case "root":
		return os.Geteuid() == 0, nil
	case "tripwire":
		return canIntercept(), nil
	}
	if program, least, _ := strings.Cut(name, ":"); program == "git" || program == "pre-commit" {
		return isAtLeast(program, least)
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// isAtLeast reports whether the program is installed, in version MAJOR.MINOR or later.
func isAtLeast(program, least string) (bool, error) {
	said, err := exec.Command(program, "--version").Output()
	if errors.Is(err, exec.ErrNotFound) {
		return false, nil
	}
	var have, want [2]int
	_, haveErr := fmt.Sscanf(regexp.MustCompile(`\d+\.\d+`).FindString(string(said)), "%d.%d", &have[0], &have[1])
	_, wantErr := fmt.Sscanf(least, "%d.%d", &want[0], &want[1])
	return slices.Compare(have[:], want[:]) >= 0, errors.Join(err, haveErr, wantErr)
}

func withArgs(least int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command takes at least %d arguments, and cannot be negated", least)
		}
		run(ts, args)
	}
}

// project commits $REPO, with a default for each file that the script does not give, and installs the hook.
func project(ts *testscript.TestScript, _ []string) {
	supply(ts, map[string]string{
		"notch.toml":          "[checks]\ntest = \"sh check.sh\"\n",
		"check.sh":            "echo ran >> \"$WORK/runs\"\n! grep -rs --include='*.txt' --exclude-dir=.worktrees BUG .\n",
		"base.txt":            "one\ntwo\nthree\n",
		planDir + "/tasks.md": "# Demo\n\n- [ ] 1. First\n- [ ] 2. Second\n- [ ] 3. Third\n  - _DependsOn: 1_\n",
	})
	ts.Check(ts.Exec("sh", "-c", `cd "$REPO" && git init -q && git add -A && git commit -qm 'Start' && notch init`))
}

// supply writes those of the files that $REPO lacks.
func supply(ts *testscript.TestScript, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(ts.Getenv("REPO"), name)
		if _, err := os.Stat(path); err != nil {
			ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
			ts.Check(os.WriteFile(path, []byte(content), 0o666))
		}
	}
}

// work starts each task, gives it a file of its own, and verifies it.
func work(ts *testscript.TestScript, tasks []string) {
	for _, id := range tasks {
		ts.Check(ts.Exec("notch", "start", id))
		tree := filepath.Join(ts.Getenv("TREES"), id)
		if _, err := os.Stat(tree); err != nil {
			tree = ts.Getenv("REPO")
		}
		writeLines(ts, []string{filepath.Join(tree, id+".txt"), "task " + id}, os.O_TRUNC)
		ts.Check(ts.Exec("notch", "verify", id))
	}
}

// exits runs a program and requires an exact exit status.
func exits(ts *testscript.TestScript, args []string) {
	status := 0
	var exited *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exited) {
		status = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// jsonField requires that stdout is one JSON value, and compares what lies at a dotted path.
func jsonField(ts *testscript.TestScript, args []string) {
	var value json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for _, step := range strings.Split(args[0], ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		index, notIndex := strconv.Atoi(step)
		switch {
		case json.Unmarshal(value, &object) == nil && object[step] != nil:
			value = object[step]
		case json.Unmarshal(value, &array) == nil && step == "len":
			value = []byte(strconv.Itoa(len(array)))
		case notIndex == nil && index < len(array):
			value = array[index]
		default:
			ts.Fatalf("there is no %q in %s", step, value)
		}
	}
	got := string(value)
	_ = json.Unmarshal(value, &got)
	if got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

func writeLines(ts *testscript.TestScript, args []string, mode int) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	ts.Check(err)
	_, err = file.WriteString(strings.Join(args[1:], "\n") + "\n")
	ts.Check(errors.Join(err, file.Close()))
}

// replace changes the first occurrence of a text, which must be there.
func replace(ts *testscript.TestScript, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	if !bytes.Contains(data, []byte(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.Replace(data, []byte(args[1]), []byte(args[2]), 1), 0o666))
}

// showLog prints the task's one implementation log.
func showLog(ts *testscript.TestScript, args []string) {
	logs, err := filepath.Glob(filepath.Join(ts.Getenv("PLAN"), "Implementation Logs", "task-"+strings.ReplaceAll(args[0], ".", "-")+"_*.md"))
	if err != nil || len(logs) != 1 {
		ts.Fatalf("task %s has %d logs, want 1 (%v)", args[0], len(logs), err)
	}
	fmt.Fprint(ts.Stdout(), ts.ReadFile(logs[0]))
}
