package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
)

// heldDir is where the journals of the usual plan lie while their tasks are in flight.
const heldDir = ".git/notch/flight/" + planDir + "/journal"

// journalOf returns the task's journal: the one in flight, or else the committed one.
func journalOf(ts *testscript.TestScript, id string) string {
	if held, err := os.ReadFile(filepath.Join(ts.Getenv("HELD"), id+".ndjson")); err == nil {
		return string(held)
	}
	return ts.ReadFile(filepath.Join(ts.Getenv("PLAN"), "journal", id+".ndjson"))
}

// inFlight requires that the task's last event leaves it in flight, and that its box is not ticked.
func inFlight(ts *testscript.TestScript, args []string) {
	id := args[0]
	lines := strings.Split(strings.TrimSpace(journalOf(ts, id)), "\n")
	var last struct{ Status string }
	ts.Check(json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	if last.Status != "in_progress" && last.Status != "needs_human" {
		ts.Fatalf("task %s is %s", id, last.Status)
	}
	open := regexp.MustCompile(`(?m)^\s*- \[[ -]\] ` + regexp.QuoteMeta(id) + `\.? `)
	if !open.MatchString(ts.ReadFile(filepath.Join(ts.Getenv("PLAN"), "tasks.md"))) {
		ts.Fatalf("the box of task %s is not open", id)
	}
}

func savedJournal(ts *testscript.TestScript, id string) string {
	return filepath.Join(ts.Getenv("WORK"), "journal-"+id)
}

func saveJournal(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(savedJournal(ts, args[0]), []byte(journalOf(ts, args[0])), 0o666))
}

// sameJournal requires that the task's journal is as saveJournal found it.
func sameJournal(ts *testscript.TestScript, args []string) {
	if was, now := ts.ReadFile(savedJournal(ts, args[0])), journalOf(ts, args[0]); was != now {
		ts.Fatalf("the journal of task %s has changed:\n%s", args[0], diff.Diff("was", []byte(was), "now", []byte(now)))
	}
}
