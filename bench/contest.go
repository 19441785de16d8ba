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

// contest is one kind of work, which each entrant does at each size.
type contest struct {
	name     string
	unit     string // what a size counts
	sizes    []int
	entrants []entrant
}

// entrant is one tool's way to do the work. In its scripts and commands, {n} is a task that is ready, another in each round.
type entrant struct {
	name    string
	needs   string // a program; without it the entrant is left out
	largest int    // the size past which it is not tried; 0 for none
	write   func(dir string, size int) error
	tasks   int // the size of its plan, where that is not the contest's

	// The scripts are not timed. setUp runs once, and the others around each round.
	setUp, before, after script
	timed                []command
	// says is in the timed commands' output, so a tool that read no plan cannot win.
	says string
	// weighed has the peak memory of its one command measured.
	weighed bool
}

type (
	script  string
	command []string
)

// figure is what one entrant measured at one size.
type figure struct {
	times []time.Duration
	kiB   int // 0 when unknown
	// failed is true of another tool that could not do the work. A failure of notch's ends the benchmark.
	failed bool
}

func (f figure) median() time.Duration { return slices.Sorted(slices.Values(f.times))[len(f.times)/2] }

func (f figure) spent() (total time.Duration) {
	for _, t := range f.times {
		total += t
	}
	return total
}

// lane is an entrant in its own repository.
type lane struct {
	entrant
	dir   string
	first int // the task of round 0
	figure
}

func (c contest) hold(scratch string, o options) (results, error) {
	if c.sizes = slices.DeleteFunc(c.sizes, func(size int) bool { return size > o.largest }); len(c.sizes) == 0 {
		c.sizes = []int{o.largest}
	}
	c.entrants = slices.DeleteFunc(c.entrants, func(e entrant) bool {
		_, err := exec.LookPath(cmp.Or(e.needs, "git"))
		return err != nil
	})
	r := results{contest: c, figures: map[cell]figure{}}
	for _, size := range c.sizes {
		lanes, err := c.lay(scratch, size)
		if err == nil {
			err = race(lanes, o)
		}
		if err != nil {
			return r, fmt.Errorf("at %d %s: %w", size, c.unit, err)
		}
		for _, l := range lanes {
			r.figures[cell{l.name, size}] = l.figure
			if err := os.RemoveAll(l.dir); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

// lay gives each entrant a repository that holds its plan.
func (c contest) lay(scratch string, size int) ([]*lane, error) {
	var lanes []*lane
	for i, e := range c.entrants {
		if e.largest > 0 && size > e.largest {
			continue
		}
		l := &lane{entrant: e, dir: filepath.Join(scratch, "lane-"+strconv.Itoa(i)), first: firstReady(cmp.Or(e.tasks, size))}
		if err := e.write(l.dir, size); err != nil {
			return nil, err
		}
		if err := l.script("git init -q; git add -A; git commit -qm Start; "+e.setUp, 0); err != nil {
			return nil, err
		}
		lanes = append(lanes, l)
	}
	// git reads a file again at each command until the index is a second newer than it.
	time.Sleep(1100 * time.Millisecond)
	for _, l := range lanes {
		if err := l.script("git update-index -q --refresh --force-write-index || :", 0); err != nil {
			return nil, err
		}
	}
	return lanes, nil
}

// race has the lanes take turns. Round 0 warms the caches and measures memory, and its time counts only for a tool too slow for another.
func race(lanes []*lane, o options) error {
	for round := range o.rounds + 1 {
		for _, l := range lanes {
			if l.failed || l.spent() > o.patience {
				continue
			}
			took, err := l.round(round)
			switch {
			case err != nil && l.needs == "":
				return err
			case err != nil:
				fmt.Fprintln(os.Stderr, "bench:", err)
				l.figure = figure{failed: true}
			case round > 0 || took > o.patience:
				l.times = append(l.times, took)
			}
		}
	}
	return nil
}

func (l *lane) round(round int) (took time.Duration, err error) {
	// Without the sync, a tool that syncs its own files would wait for the others' too.
	if err := l.script(l.before+"\nsync", round); err != nil {
		return 0, err
	}
	var said strings.Builder
	for _, c := range l.timed {
		// A child's own figure includes its parent's memory, so GNU time stands between the two.
		weight := l.dir + ".weight"
		if round == 0 && l.weighed && exec.Command("time", "--version").Run() == nil {
			c = append(command{"time", "--format=%M", "--output=" + weight}, c...)
		}
		start := time.Now()
		output, err := l.run(c, round)
		if took += time.Since(start); err != nil {
			return 0, err
		}
		said.WriteString(output)
		if c[0] == "time" {
			text, _ := os.ReadFile(weight)
			l.kiB, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		}
	}
	if want := l.fill(l.says, round); !strings.Contains(said.String(), want) {
		return 0, fmt.Errorf("%s did not say %q: %.500s", l.name, want, said.String())
	}
	return took, l.script(l.after, round)
}

func (l *lane) script(s script, round int) error {
	if s == "" {
		return nil
	}
	_, err := l.run(command{"sh", "-ec", string(s)}, round)
	return err
}

func (l *lane) run(c command, round int) (string, error) {
	process := exec.Command(c[0])
	for _, word := range c[1:] {
		process.Args = append(process.Args, l.fill(word, round))
	}
	process.Dir = l.dir
	output, err := process.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %q: %w: %.500s", l.name, process.Args, err, output)
	}
	return string(output), nil
}

// fill puts the round's task in place of {n}, and the first ready one in place of {first}.
func (l *lane) fill(text string, round int) string {
	return strings.NewReplacer("{n}", strconv.Itoa(l.first+round), "{first}", strconv.Itoa(l.first)).Replace(text)
}
