package results

import (
	"path"
	"strings"
)

// isRustsOwnFrame reports whether a line is a backtrace frame in Rust's standard library.
func isRustsOwnFrame(line string) bool {
	text, indent := unindent(line)
	_, function, _ := strings.Cut(text, ": ")
	isOwn := strings.HasPrefix(function, "core::") || strings.HasPrefix(function, "std::") ||
		strings.HasPrefix(function, "__rustc::") || strings.Contains(function, " as core::")
	return indent > 0 && (isOwn || strings.HasPrefix(text, "at /rustc/"))
}

// cargo reads `cargo test`, which gives an account for each test binary.
type cargo struct {
	tally
	tree *tree
	// unit is the binary that cargo has named last, and run is its results so far.
	unit Unit
	run  Run
	// announced is set from the line in which cargo names a binary until the standard harness prints its first line.
	announced bool
	depth     int // harnesses that have begun and not ended; a second is a test's own output
	planned   int // the number of tests with which the first began
	// running is a test whose result will follow its output.
	running string
	// inOutput is set where the harness repeats what tests have printed.
	inOutput   bool
	ownHarness bool
}

func (c *cargo) read(line string) bool {
	switch {
	case strings.HasPrefix(line, "     Running ") && strings.HasSuffix(line, ")") && !c.inOutput:
		c.announce(c.binary(strings.TrimPrefix(line, "     Running ")))
		return false
	case strings.HasPrefix(line, "   Doc-tests ") && !c.inOutput:
		c.announce(Unit{Runner: Cargo, Package: tidy(strings.TrimPrefix(line, "   Doc-tests ")) + " (doc)"})
		return false
	case strings.HasPrefix(line, "error: test failed, to rerun pass ") && c.announced:
		c.addAccount(Cargo, Run{Broken: []Unit{c.unit}, Counts: Counts{Failed: 1}})
		c.announced = false
	case strings.HasPrefix(line, "running "):
		digits, noun, _ := strings.Cut(strings.TrimPrefix(line, "running "), " ")
		if planned, ok := number(digits); ok && (noun == "tests" || noun == "test") {
			if c.depth == 0 {
				c.planned = planned
			}
			c.depth++
			c.announced = false
			return true
		}
	case c.depth > 0:
		return c.readHarness(line)
	}
	return false
}

// binary reads "unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)".
func (c *cargo) binary(text string) Unit {
	source, binary, _ := cutLast(text, " (")
	name, _, _ := cutLast(path.Base(binary), "-")
	source, isInline := strings.CutPrefix(source, "unittests ")
	if isInline {
		return Unit{Runner: Cargo, Package: tidy(name + " (" + source + ")")}
	}
	// The path starts at the crate, which cargo does not name.
	var files []string
	for _, manifest := range c.tree.find("Cargo.toml") {
		if file := c.tree.existing(path.Join(path.Dir(manifest), source)); file != "" {
			files = append(files, file)
		}
	}
	if len(files) != 1 {
		return Unit{Runner: Cargo, Package: tidy(name)}
	}
	return Unit{Runner: Cargo, Package: tidy(name), File: files[0]}
}

func (c *cargo) announce(unit Unit) {
	c.abandon()
	c.unit = unit
	c.announced = true
}

// abandon resets the state of the current binary. If that began its tests and printed no result, it is recorded as
// unfinished.
func (c *cargo) abandon() {
	c.unit.Runner = Cargo
	if c.depth > 0 && (c.unit.Package != "" || len(c.run.Tests) > 0) {
		c.run.leftUnfinished(c.unit)
		c.addAccount(Cargo, c.run)
	}
	c.ownHarness = c.ownHarness || c.announced
	*c = cargo{tally: c.tally, tree: c.tree, ownHarness: c.ownHarness}
}

func (c *cargo) readHarness(line string) bool {
	if strings.HasPrefix(line, "test result: ") {
		return c.readResult(line)
	}
	c.inOutput = c.inOutput || c.depth == 1 && (line == "failures:" || line == "successes:")
	if c.depth > 1 || c.inOutput {
		return isRustsOwnFrame(line)
	}
	word := line
	if rest, ok := strings.CutPrefix(line, "test "); ok && strings.Contains(rest, " ...") {
		c.running, word, _ = strings.Cut(rest, " ...")
	}
	word, _, _ = strings.Cut(strings.TrimSpace(word), ",")
	outcome := map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[word]
	if outcome == "" || c.running == "" {
		return false
	}
	// A doc test is named for its line, which any edit shifts.
	name, _, _ := strings.Cut(strings.TrimSuffix(c.running, " - should panic"), " (line ")
	c.unit.Runner = Cargo
	c.run.record(Test{c.unit, strings.TrimSuffix(name, " -"), outcome})
	c.running = ""
	return outcome != Failed
}

func (c *cargo) readResult(line string) bool {
	_, list, _ := strings.Cut(line, ". ")
	list, _, _ = strings.Cut(list, "; finished in ")
	n := labelled(list, "; ")
	if n == nil {
		return false
	}
	counts := Counts{Passed: n["passed"] + n["measured"], Failed: n["failed"], Skipped: n["ignored"]}
	hidesFailure := c.inOutput && counts.Failed == 0 && c.run.Counts.Failed > 0
	if counts.Total() != c.planned || hidesFailure || c.depth > 1 && counts != c.run.Counts {
		// A test has printed this one.
		c.depth = max(c.depth-1, 1)
		return false
	}
	c.depth = 0
	if c.run.Counts != counts {
		// A test has printed what looks like a result, or has run into the line of one.
		c.run.Nameless = true
	}
	c.addAccount(Cargo, c.run.counted(counts))
	c.abandon()
	return counts.Failed == 0
}

func (c *cargo) end() tally {
	c.abandon()
	if c.ownHarness && c.Counts.Total() == 0 && len(c.Unfinished) == 0 {
		// A binary with a harness of its own has run tests that notch cannot count.
		return tally{}
	}
	c.Nameless = c.Nameless || c.ownHarness
	return c.tally
}
