package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// benchmark is one kind of work, which each variant does at each size.
type benchmark struct {
	name     string
	unit     string // what a size counts
	sizes    []int
	variants []variant
}

// variant is one tool's way to do the work.
// In its scripts and commands, {n} is a task that is ready, another in each round.
type variant struct {
	name    string
	needs   string // a program; without it the variant is left out
	largest int    // the size past which it is not tried; 0 for none
	tasks   int    // the size of its plan, where that is not the benchmark's
	// write makes its files. Without it, the variant works in the repository of the one before.
	write func(dir string, size int) error

	// The scripts are not timed. setUp runs once, and the others around each round.
	setUp, before, after script
	timed                []command
	// wantOutput is in the timed commands' output, so a tool that read no plan cannot win.
	wantOutput string
	// measureMemory has the peak memory of its one command measured.
	measureMemory bool
}

type (
	script  string
	command []string
)

// measurement is what one variant measured at one size.
type measurement struct {
	times []time.Duration
	kiB   int // 0 when unknown
	// failed is true of another tool that could not do the work. A failure of notch's ends the benchmark.
	failed bool
}

func (m measurement) median() time.Duration {
	return slices.Sorted(slices.Values(m.times))[len(m.times)/2]
}

func (m measurement) spent() (total time.Duration) {
	for _, took := range m.times {
		total += took
	}
	return total
}

// trial is a variant in a repository.
type trial struct {
	variant
	dir   string
	first int // the task of round 0
	measurement
}

func (b benchmark) run(scratch string, o options) (results, error) {
	b.sizes = slices.DeleteFunc(b.sizes, func(size int) bool { return size > o.largest })
	if len(b.sizes) == 0 {
		b.sizes = []int{o.largest}
	}
	b.variants = slices.DeleteFunc(b.variants, func(v variant) bool {
		_, err := exec.LookPath(cmp.Or(v.needs, "git"))
		return err != nil
	})
	r := results{benchmark: b, measurements: map[cell]measurement{}}
	for _, size := range b.sizes {
		trials, err := b.prepare(scratch, size)
		if err == nil {
			err = measure(trials, o)
		}
		if err != nil {
			return r, fmt.Errorf("at %d %s: %w", size, b.unit, err)
		}
		for _, t := range trials {
			r.measurements[cell{t.name, size}] = t.measurement
			if err := os.RemoveAll(t.dir); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

// prepare gives each variant a repository that holds its plan.
func (b benchmark) prepare(scratch string, size int) ([]*trial, error) {
	var trials []*trial
	for i, v := range b.variants {
		if v.largest > 0 && size > v.largest {
			continue
		}
		dir := filepath.Join(scratch, "trial-"+strconv.Itoa(i))
		t := &trial{variant: v, dir: dir, first: firstReady(cmp.Or(v.tasks, size))}
		if v.write == nil {
			t.dir = trials[len(trials)-1].dir
		}
		if err := t.makeRepository(size); err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	// git reads a file again at each command until the index is a second newer than it.
	time.Sleep(1100 * time.Millisecond)
	for _, t := range trials {
		if err := t.script("git update-index -q --refresh --force-write-index || :", 0); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (t *trial) makeRepository(size int) error {
	if t.write == nil {
		return t.script(t.setUp, 0)
	}
	if err := t.write(t.dir, size); err != nil {
		return err
	}
	return t.script("git init -q; git add -A; git commit -qm Start; "+t.setUp, 0)
}

// measure has the trials take turns.
// Round 0 warms the caches and measures memory. Its time counts only for a tool too slow to get a second round.
func measure(trials []*trial, o options) error {
	for round := range o.rounds + 1 {
		for _, t := range trials {
			if t.failed || t.spent() > o.patience {
				continue
			}
			took, err := t.round(round)
			switch {
			case err != nil && t.needs == "":
				return err
			case err != nil:
				fmt.Fprintln(os.Stderr, "bench:", err)
				t.measurement = measurement{failed: true}
			case round > 0 || took > o.patience:
				t.times = append(t.times, took)
			}
		}
	}
	return nil
}

func (t *trial) round(round int) (took time.Duration, err error) {
	// Without the sync, a tool that syncs its own files would wait for the others' too.
	if err := t.script(t.before+"\nsync", round); err != nil {
		return 0, err
	}
	var said strings.Builder
	for _, c := range t.timed {
		// A child's own figure includes its parent's memory, so GNU time stands between the two.
		memoryFile := t.dir + ".memory"
		if round == 0 && t.measureMemory && exec.Command("time", "--version").Run() == nil {
			c = append(command{"time", "--format=%M", "--output=" + memoryFile}, c...)
		}
		start := time.Now()
		output, err := t.run(c, round)
		took += time.Since(start)
		if err != nil {
			return 0, err
		}
		said.WriteString(output)
		if c[0] == "time" {
			text, _ := os.ReadFile(memoryFile)
			t.kiB, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		}
	}
	if want := t.fill(t.wantOutput, round); !strings.Contains(said.String(), want) {
		return 0, fmt.Errorf("%s did not say %q: %.500s", t.name, want, said.String())
	}
	return took, t.script(t.after, round)
}

func (t *trial) script(s script, round int) error {
	if s == "" {
		return nil
	}
	_, err := t.run(command{"sh", "-ec", string(s)}, round)
	return err
}

func (t *trial) run(c command, round int) (string, error) {
	process := exec.Command(c[0])
	for _, word := range c[1:] {
		process.Args = append(process.Args, t.fill(word, round))
	}
	process.Dir = t.dir
	output, err := process.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %q: %w: %.500s", t.name, process.Args, err, output)
	}
	return string(output), nil
}

// fill puts the round's task in place of {n}, and the first ready one in place of {first}.
func (t *trial) fill(text string, round int) string {
	return strings.NewReplacer("{n}", strconv.Itoa(t.first+round), "{first}", strconv.Itoa(t.first)).Replace(text)
}
