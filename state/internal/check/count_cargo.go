package check

import "strings"

// cargo reads `cargo test`, which gives a result for each test binary, and nextest.
type cargo struct {
	depth int // binaries that have begun and not ended; a second is a test's own output
	// announced is set from cargo naming a binary until the usual harness speaks in it.
	announced  bool
	ownHarness bool // a binary ran without the usual harness
	nextest    bool // nextest has begun
}

func (c *cargo) read(line string, total *tally) {
	switch {
	case strings.HasPrefix(line, "     Running ") && strings.HasSuffix(line, ")"),
		strings.HasPrefix(line, "   Doc-tests "):
		c.ownHarness = c.ownHarness || c.announced
		c.announced = true
	case strings.HasPrefix(line, "running "):
		digits, noun, _ := strings.Cut(strings.TrimPrefix(line, "running "), " ")
		if _, ok := number(digits); ok && (noun == "tests" || noun == "test") {
			c.depth++
			c.announced = false
		}
	case c.depth > 0 && strings.HasPrefix(line, "test result: "):
		c.readResult(line, total)
	case strings.HasPrefix(line, "    Starting ") && strings.Contains(line, " across "):
		c.nextest = true
	case c.nextest && strings.HasPrefix(line, "     Summary ["):
		c.nextest = false
		_, list, _ := strings.Cut(line, " run: ")
		if n := labelled(withoutRemarks(list), ", "); n != nil {
			failed := n["failed"] + n["exec failed"] + n["timed out"]
			total.add(Counts{Runner: "cargo nextest", Passed: n["passed"], Failed: failed, Skipped: n["skipped"]})
		}
	}
}

func (c *cargo) readResult(line string, total *tally) {
	_, list, _ := strings.Cut(line, ". ")
	list, _, _ = strings.Cut(list, "; finished in ")
	n := labelled(list, "; ")
	if n == nil {
		return
	}
	c.depth--
	if c.depth == 0 {
		passed := n["passed"] + n["measured"]
		total.add(Counts{Runner: "cargo test", Passed: passed, Failed: n["failed"], Skipped: n["ignored"]})
	}
}

func (c *cargo) unaccounted() bool { return c.depth > 0 || c.announced || c.ownHarness }

// withoutRemarks removes each remark such as " (1 slow, 1 flaky)".
func withoutRemarks(s string) string {
	before, rest, found := strings.Cut(s, " (")
	if !found {
		return s
	}
	_, after, _ := strings.Cut(rest, ")")
	return before + withoutRemarks(after)
}
