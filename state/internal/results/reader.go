package results

import (
	"cmp"
	"slices"
	"strings"
)

// maxMembers bounds the number of workspace scripts whose output is parsed separately.
const maxMembers = 2_000

// Reader reads the output of one command, a line at a time and in bounded memory.
type Reader struct {
	tree *tree
	show func(line string)
	main *stream
	// members has a stream for each script that pnpm runs side by side, by its lines' label.
	members map[string]*stream
	labels  []string
	// unbuilt is the runner whose tests did not compile.
	unbuilt Runner
}

// NewReader returns a reader for a command that runs in dir. It calls show with the lines that help to understand a
// failure: all but those of passing tests, and with JSON turned back into text.
func NewReader(dir string, show func(line string)) *Reader {
	t := newTree(dir)
	return &Reader{tree: t, show: show, main: newStream(t, show), members: map[string]*stream{}}
}

// Line takes the next line, as Plain leaves it.
func (r *Reader) Line(line string) {
	if r.main.goTest.pkg.open > 0 {
		r.main.read(line)
		return
	}
	r.unbuilt = cmp.Or(r.unbuilt, failedBuild(line))
	if label, rest, ok := strings.Cut(line, ": "); ok && r.members[label] != nil {
		r.members[label].read(rest)
		return
	}
	// pnpm announces "packages/api test$ jest", then labels each line "packages/api test: ".
	if label, _, ok := strings.Cut(line, "$ "); ok && len(r.members) < maxMembers && r.members[label] == nil {
		if _, script, _ := strings.Cut(label, " "); strings.HasPrefix(script, "test") {
			r.members[label] = newStream(r.tree, func(line string) { r.show(label + ": " + line) })
			r.labels = append(r.labels, label)
		}
	}
	r.main.read(line)
}

// Finish ends the reading, and takes in the reports that the hooks left, if there are any.
func (r *Reader) Finish(hooks *Hooks, exit int) Run {
	left := hooks.collect(r.tree)
	streams := []*stream{r.main}
	for _, label := range r.labels {
		streams = append(streams, r.members[label])
	}
	var printed accounts
	for _, s := range streams {
		s.goTest.wasVerbose = left.verboseGo
		printed.add(s.goTest.end())
		for _, c := range s.others {
			printed.add(c.end())
		}
	}
	run := merge(printed, left, exit)
	// A linter or a build prints the same lines, and those run with no hooks.
	if hooks != nil && exit != 0 {
		run.addFailedBuild(r.unbuilt, left)
	}
	run.Narrowed = left.narrowed
	return run
}

// A stream passes the output of commands that run one after another to the console of every runner.
type stream struct {
	show   func(line string)
	goTest *goTest
	others []console
}

func newStream(t *tree, show func(line string)) *stream {
	others := newConsoles(t)
	return &stream{show: show, goTest: newGoTest(t, show, others), others: others}
}

func (s *stream) read(line string) {
	// The output of a Go test must not be read as another runner's results.
	if s.goTest.take(line) {
		return
	}
	noise := false
	for _, c := range s.others {
		noise = line != "" && c.read(line) || noise
	}
	if !noise {
		s.show(line)
	}
}

// accounts has a tally for each runner that gave any.
type accounts []tally

func (a *accounts) add(more tally) {
	if len(more.Runners) == 0 {
		return
	}
	at := a.index(more.Runners[0])
	if at < 0 {
		*a = append(*a, more)
		return
	}
	(*a)[at].add(more.Run)
	(*a)[at].accounts += more.accounts
}

func (a accounts) index(runner Runner) int {
	return slices.IndexFunc(a, func(t tally) bool { return t.Runners[0] == runner })
}

func (a accounts) of(runner Runner) tally {
	if at := a.index(runner); at >= 0 {
		return a[at]
	}
	return tally{}
}
