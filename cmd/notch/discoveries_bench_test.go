package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// BenchmarkNotesAtOnce times rounds of 32 writers, and fails if a record is lost or torn.
func BenchmarkNotesAtOnce(b *testing.B) {
	program, dir, written := build(b), withBoard(b, 0), 0
	for b.Loop() {
		var writers sync.WaitGroup
		for range 32 {
			writers.Go(func() { note(b, program, dir) })
			written++
		}
		writers.Wait()
	}
	output, err := exec.Command(program, "-C", dir, "discoveries", "--json").Output()
	if want := fmt.Appendf(nil, `"total":%d,"replaced":0,"diagnostics":[]`, written); err != nil || !bytes.Contains(output, want) {
		b.Fatalf("%v: %.300s", err, output)
	}
}

// BenchmarkDiscoveries times `notch discoveries --json` on 100,000 records of about 270 bytes, each with a key of its own.
func BenchmarkDiscoveries(b *testing.B) {
	program, dir := build(b), withBoard(b, 100000)
	for b.Loop() {
		if err := exec.Command(program, "-C", dir, "discoveries", "--json").Run(); err != nil {
			b.Fatal(err)
		}
	}
}

func note(b *testing.B, program, dir string) {
	if output, err := exec.Command(program, "-C", dir, "--as", "bench", "note", "The tests need a clock").CombinedOutput(); err != nil {
		b.Errorf("%v: %s", err, output)
	}
}

func withBoard(b *testing.B, records int) string {
	dir := b.TempDir()
	writeWaves(b, dir, 20)
	var lines []byte
	for i := range records {
		lines = fmt.Appendf(lines, `{"ts":"2026-03-08T10:00:00+08:00","worker":"W-%d","type":"research","data":{"dimension":"area %d",`+
			`"findings":["The store keeps one file for each user","Writes go through a queue"],"constraints":["No new service"],"integration_points":["store/user.go"]}}`+"\n", i%32, i)
	}
	if err := os.WriteFile(filepath.Join(dir, planDir, "discoveries.ndjson"), lines, 0o666); err != nil {
		b.Fatal(err)
	}
	if output, err := exec.Command("git", "init", "-q", dir).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return dir
}
