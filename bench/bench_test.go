package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestEveryTaskNeedsTwoOfTheWaveBefore(t *testing.T) {
	tasks := waves(100)
	for number, want := range map[int]string{1: "", 21: "1, 2", 40: "20, 1", 100: "80, 61"} {
		if got := tasks[number-1].needed("%d"); got != want {
			t.Errorf("task %d needs %q, want %q", number, got, want)
		}
	}
	if first := firstReady(100); first != 21 || !tasks[first-2].done || tasks[first-1].done {
		t.Errorf("the first ready task is %d, after one that is done", first)
	}
}

func TestATargetCanBeMissed(t *testing.T) {
	for _, c := range []struct {
		most, ratio float64
		want        string
	}{
		{0.2, 0.1, "5 times as fast | 10.0"},
		{0.2, 0.25, "5 times as fast | 4.0 (**missed**)"},
		{1.5, 1.6, "1.5 times as long | 1.60 (**missed**)"},
	} {
		if got := (target{most: c.most}).judge(c.ratio); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestGrowthCanBeMissed(t *testing.T) {
	small := measurement{times: []time.Duration{time.Second}, kiB: 10 << 10}
	for _, c := range []struct {
		seconds time.Duration
		miB     int
		want    string
	}{
		{9, 20, "10 | 9.0 | 2.0 | 20 MiB"},
		{30, 96, "10 | 30.0 (**missed**) | 9.6 | 96 MiB (**missed**)"},
	} {
		large := measurement{times: []time.Duration{c.seconds * time.Second}, kiB: c.miB << 10}
		if got := judgeGrowth(10, small, large); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestATargetNamesVariantsOfItsBenchmark(t *testing.T) {
	entered := map[string]bool{}
	for _, c := range benchmarks() {
		for _, e := range c.variants {
			entered[c.name+e.name] = true
		}
	}
	for _, target := range targets() {
		if !entered[target.benchmark+target.ours] || !entered[target.benchmark+target.theirs] {
			t.Errorf("%v would never be judged", target)
		}
	}
}

// A tool that reads no plan must not be timed as if it had.
func TestAWrongAnswerIsNoResult(t *testing.T) {
	impostor := filepath.Join(t.TempDir(), "notch")
	if err := os.WriteFile(impostor, []byte("#!/bin/sh\necho 'Next: notch start 0'\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	err := run(options{program: impostor, only: "ready", largest: 100, rounds: 1}, &strings.Builder{})
	if err == nil || !strings.Contains(err.Error(), `did not say "Next: notch start 21`) {
		t.Fatalf("got %v", err)
	}
}
