package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// thaw unpacks a frozen repository as $REPO, and puts $WORK wherever its files named the folder that it was made in.
func thaw(ts *testscript.TestScript, args []string) {
	work := ts.Getenv("WORK")
	archive := filepath.Join(ts.Getenv("PROJECT"), "testdata", "frozen", args[0]+".tar.gz")
	ts.Check(ts.Exec("tar", "-xzof", archive, "-C", work))
	placeholder := []byte("@WORK@")
	ts.Check(filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(data, placeholder) {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(data, placeholder, []byte(work)), 0o666)
	}))
}

// opensWhole requires that `show` still says of each thawed task all that the release which stored it said.
func opensWhole(ts *testscript.TestScript, _ []string) {
	replies, err := filepath.Glob(filepath.Join(ts.Getenv("WORK"), "seen", "*", "*.json"))
	ts.Check(err)
	if len(replies) == 0 {
		ts.Fatalf("no repository has been thawed")
	}
	for _, file := range replies {
		plan := filepath.Base(filepath.Dir(file))
		task := strings.TrimSuffix(filepath.Base(file), ".json")
		ts.Check(ts.Exec("notch", "show", task, "--plan", plan, "--json"))
		now := partsOf([]byte(ts.ReadFile("stdout")))
		for key, was := range partsOf([]byte(ts.ReadFile(file))) {
			// Advice is not stored, and the length of a stay depends on the clock.
			if key != "next" && key != "notes" && key != "stays" {
				ts.Check(requireKept(key, was, now[key]))
			}
		}
	}
}

// requireKept returns the first difference between two JSON values, other than a key that an object has gained.
func requireKept(path string, was, now json.RawMessage) error {
	wasParts, nowParts := partsOf(was), partsOf(now)
	if path == "task.proof" && string(was) == `"proven"` {
		was = json.RawMessage(`"checked"`) // the release looked for no witness
	}
	if len(wasParts) == 0 && !bytes.Equal(was, now) {
		return fmt.Errorf("%s was %s, and is %s", path, was, now)
	}
	if was[0] == '[' && len(wasParts) != len(nowParts) {
		return fmt.Errorf("%s had %d items, and has %d", path, len(wasParts), len(nowParts))
	}
	for key, part := range wasParts {
		if err := requireKept(path+"."+key, part, nowParts[key]); err != nil {
			return err
		}
	}
	return nil
}

// partsOf returns an object's values by key, or a list's by position. Other values have no parts.
func partsOf(value json.RawMessage) map[string]json.RawMessage {
	parts := map[string]json.RawMessage{}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		_ = json.Unmarshal(value, &parts)
	}
	for i, item := range items {
		parts[strconv.Itoa(i)] = item
	}
	return parts
}
