package check

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxLine is how much of a line is read. Every summary is far shorter.
	maxLine = 4 << 10
	// maxTracked bounds each set of names that is remembered from the output.
	maxTracked = 10_000
)

// Counts is what test runners said of their tests, summed.
type Counts struct {
	// Runner is the runner's name, such as "go test" or "pytest". Several are joined by ", ".
	Runner string
	// Failed includes errors, and one for a package or file that failed outside any test.
	Passed, Failed, Skipped int
	// Packages reports that every number counts packages, as plain `go test` prints
	// no more. In a sum with tests, a package counts as one test.
	Packages bool
}

// A tally sums the accounts that runners give.
type tally struct {
	accounts                int
	runners                 []string
	passed, failed, skipped int
	// hasTests and hasPackages say what the numbers count.
	hasTests, hasPackages bool
}

func (t *tally) add(c Counts) {
	t.accounts++
	if !slices.Contains(t.runners, c.Runner) {
		t.runners = append(slices.Clip(t.runners), c.Runner)
	}
	t.passed += c.Passed
	t.failed += c.Failed
	t.skipped += c.Skipped
	if c.Passed+c.Failed+c.Skipped > 0 {
		t.hasPackages = t.hasPackages || c.Packages
		t.hasTests = t.hasTests || !c.Packages
	}
}

// A counter finds test counts in output that arrives in pieces of any size.
type counter struct {
	dir  string // where the command runs
	line []byte // the start of the unfinished line
	main stream
	// members has a stream for each script that pnpm runs side by side, by its lines' label.
	members map[string]stream
	total   tally
	// each, if it is set, sees every line too.
	each func(line string)
}

func newCounter(dir string) *counter {
	return &counter{dir: dir, main: newReaders(dir), members: map[string]stream{}}
}

func (c *counter) write(p []byte) {
	for len(p) > 0 {
		part, rest, ended := bytes.Cut(p, []byte("\n"))
		c.gather(part)
		if ended {
			c.endLine()
		}
		p = rest
	}
}

// gather keeps the start of a line. When there is no room, it first drops what
// a carriage return has overwritten, since a summary may follow a progress bar.
func (c *counter) gather(part []byte) {
	c.line = append(c.line, part...)
	if len(c.line) > maxLine {
		visible := c.line[bytes.LastIndexByte(bytes.TrimRight(c.line, "\r"), '\r')+1:]
		c.line = append(c.line[:0], visible[:min(len(visible), maxLine)]...)
	}
}

func (c *counter) endLine() {
	line := plain(string(c.line))
	c.line = c.line[:0]
	if line == "" {
		return
	}
	if c.each != nil {
		c.each(line)
	}
	if label, rest, ok := strings.Cut(line, ": "); ok && c.members[label] != nil {
		c.members[label].read(rest, &c.total)
		return
	}
	// pnpm announces "packages/api test$ jest", then labels each line "packages/api test: ".
	if label, _, ok := strings.Cut(line, "$ "); ok && len(c.members) < maxTracked {
		if folder, script, _ := strings.Cut(label, " "); strings.HasPrefix(script, "test") {
			c.members[label] = newReaders(filepath.Join(c.dir, folder))
		}
	}
	c.main.read(line, &c.total)
}

// counts ends the reading. It returns nil when no runner gave an account, and
// when those that did ran nothing but another may have.
func (c *counter) counts() *Counts {
	c.endLine()
	t := c.total
	if t.accounts == 0 || t.passed+t.failed == 0 && c.main.unaccounted() {
		return nil
	}
	return &Counts{
		Runner: strings.Join(t.runners, ", "),
		Passed: t.passed, Failed: t.failed, Skipped: t.skipped,
		Packages: t.hasPackages && !t.hasTests,
	}
}

// number reads a count: digits alone, and too few for a sum of them to overflow.
func number(s string) (int, bool) {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0, false
	}
	return int(n), true
}

// labelled reads a list such as "2 passed, 1 failed" into numbers by label,
// without any remark in brackets. It returns nil if an item has another form.
func labelled(list, separator string) map[string]int {
	numbers := map[string]int{}
	for item := range strings.SplitSeq(list, separator) {
		digits, label, _ := strings.Cut(item, " ")
		n, ok := number(digits)
		if !ok || label == "" {
			return nil
		}
		label, _, _ = strings.Cut(label, " (")
		numbers[label] += n
	}
	return numbers
}

// isSeconds reports whether s is a time such as "0.25s".
func isSeconds(s string) bool {
	digits, ok := strings.CutSuffix(s, "s")
	return ok && madeOf(digits, "0123456789.")
}

// madeOf reports whether s is not empty and has only characters of set.
func madeOf(s, set string) bool {
	return s != "" && strings.TrimLeft(s, set) == ""
}
