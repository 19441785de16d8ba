package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var machinePath = regexp.MustCompile(`/(tmp|home|Users|root|dev|var|work)/\S*`)

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// A new kind of event or file needs a new sample, or nothing would show that later releases still read it.
func TestFrozenSamplesHoldEveryKind(t *testing.T) {
	var names, taskEvents, planEvents strings.Builder
	samples := os.DirFS(filepath.Join(root, "testdata", "frozen"))
	err := fs.WalkDir(samples, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(samples, name)
		if err == nil && strings.HasSuffix(name, ".gz") {
			data, err = gunzip(data)
		}
		if path := machinePath.Find(bytes.ReplaceAll(data, []byte("/dev/null"), nil)); path != nil {
			t.Errorf("%s holds the machine path %s", name, path)
		}
		names.WriteString(name + "\n")
		if strings.HasSuffix(name, "/journal/_plan.ndjson") {
			planEvents.Write(data)
		} else if strings.Contains(name, "/journal/") {
			taskEvents.Write(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{
		"/tasks.md", "/PROGRESS.md", "/journal/_workflow-", "/discoveries.ndjson", "/Implementation Logs/task-",
		"/reviews/task-", "/reviews/phase-", "/reviews/final-e2e-gate.md", "/reviews/final-review-", "/plan/plan.json",
	} {
		if !strings.Contains(names.String(), kind) {
			t.Errorf("no sample has a file like %s", kind)
		}
	}
	page, err := os.ReadFile(filepath.Join(root, "docs", "formats.md"))
	if err != nil {
		t.Fatal(err)
	}
	for heading, events := range map[string]string{"| `type` | Its fields": taskEvents.String(), "| `type` in `_plan.ndjson`": planEvents.String()} {
		_, table, found := strings.Cut(string(page), heading)
		if table, _, _ = strings.Cut(table, "\n\n"); !found {
			t.Fatalf("formats.md has no table %q", heading)
		}
		for _, cell := range regexp.MustCompile(`(?m)^\| [^|]+`).FindAllString(table, -1) {
			for _, kind := range regexp.MustCompile(`\w+`).FindAllString(cell, -1) {
				if !strings.Contains(events, `"type":"`+kind+`"`) {
					t.Errorf("no sample has the event %s of the table %q", kind, heading)
				}
			}
		}
	}
}
