package main

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

const (
	tddPlan = `# Demo

## Phase 1: Parts

- [ ] 1. First
- [ ] 2. Second
- [ ] 3. Third
  - _DependsOn: 1_
- [ ] 4. Review the phase
  - _PhaseReview: true_
`
	tddCheck = `echo ran >> "$WORK/runs"
for test in *_test.txt; do
	[ ! -f "$test" ] || [ -f "${test%_test.txt}.txt" ] || { echo "$test has no code"; exit 1; }
done
! grep -s BUG *.txt
`
	cleanReview = `{"observations": {"style": "read", "design": "read", "security": "read", "spec_compliance": "read", "test_quality": "read", "design_conformance": "read"}}`
)

// tddProject is project for a plan with its four documents, which it approves.
func tddProject(ts *testscript.TestScript, _ []string) {
	supply(ts, map[string]string{
		"check.sh": tddCheck, planDir + "/tasks.md": tddPlan, planDir + "/requirements.md": "# Requirements\n",
		planDir + "/design.md": "# Design\n", planDir + "/test-design.md": "# Test design\n",
	})
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "clean.json"), []byte(cleanReview), 0o666))
	project(ts, nil)
	ts.Check(ts.Exec("notch", "-C", ts.Getenv("REPO"), "approve"))
}

// advance takes a task to a stage, or to done, as honest agents would. To stop at a stage that happens by itself,
// it acts as an agent of `notch run`, whose commands each do one stage.
func advance(ts *testscript.TestScript, args []string) {
	id, goal := args[0], args[1]
	for range 30 {
		task := lookUp(ts, id)
		if string(task.Stage) == goal || string(task.Status) == goal {
			return
		}
		move := prepareMove(ts, id, task)
		if slices.Contains([]string{"commit", "log", "land"}, goal) {
			ts.Check(ts.Exec("env", slices.Concat([]string{"NOTCH_RESULT=stepwise", "notch"}, move)...))
		} else {
			ts.Check(ts.Exec("notch", move...))
		}
	}
	ts.Fatalf("task %s never came to %s", id, goal)
}

// lookUp reads a task in this process, which costs a third of starting `notch show`.
func lookUp(ts *testscript.TestScript, id string) query.Card {
	repo, err := state.Open(state.Options{Dir: ts.MkAbs("."), Plan: ts.Getenv("NOTCH_PLAN")})
	ts.Check(err)
	dossier, err := query.Show(context.Background(), repo.Core, query.ShowRequest{Task: state.TaskID(id)})
	ts.Check(err)
	return dossier.Task
}

// prepareMove does the work of the task's stage, and returns the command that hands it in.
func prepareMove(ts *testscript.TestScript, id string, task query.Card) []string {
	code := filepath.Join(cmp.Or(task.Worktree, ts.Getenv("REPO")), id)
	switch task.Stage {
	case "":
		return []string{"start", id}
	case "red":
		writeLines(ts, []string{unwritten(code) + "_test.txt", "test"}, os.O_TRUNC)
	case "green", "implement":
		if _, err := os.Stat(unwritten(code) + "_test.txt"); err == nil {
			code = unwritten(code)
		}
		writeLines(ts, []string{code + ".txt", "task " + id}, os.O_TRUNC)
	case "rework":
		writeLines(ts, []string{code + ".txt", "reworked"}, os.O_APPEND)
	case "refactor", "recheck", "integration":
	case "test-quality":
		return []string{
			"report", id, "--as", "engineer",
			"--set", "ut_action=verified_sufficient", "--set", "coverage_summary=enough",
		}
	case "simplify":
		return []string{"report", id, "--set", "simplify_result=no_change"}
	case "experts":
		seat := task.Experts[0]
		return []string{"review", id, "--as", "expert-" + seat, "--expert", seat, "--summary", "all is well"}
	case "review":
		return []string{"review", id, "--as", "reviewer", "--from", filepath.Join(ts.Getenv("WORK"), "clean.json")}
	case "commit":
		return []string{"commit", id, "--as", "reviewer"}
	case "log":
		return []string{"log", id}
	case "land":
		return []string{"done", id}
	default:
		ts.Fatalf("advance has no move for the stage %s", task.Stage)
	}
	return []string{"verify", id}
}

// unwritten returns the first of X, X+, X++ and so on that has no code, since a reopened task needs a new test.
func unwritten(code string) string {
	for {
		if _, err := os.Stat(code + ".txt"); err != nil {
			return code
		}
		code += "+"
	}
}

// freePort sets $FREE_PORT to a loopback port on which nothing listens.
func freePort(ts *testscript.TestScript, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	ts.Check(err)
	ts.Setenv("FREE_PORT", port)
}
