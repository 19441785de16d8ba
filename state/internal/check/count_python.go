package check

import "strings"

const pytestMarks = ".FEsxXRu,"

// pytest reads pytest's last line. With -q that line has no rule around it and
// could be anyone's, so it counts only after other signs of pytest.
type pytest struct {
	depth int  // runs that have begun and not ended; a second is a test's own output
	seen  bool // a progress line or a heading has come since the last summary
	// marks is set when the previous line was bare progress marks, as with -s. Any log may print "...".
	marks bool
}

func (p *pytest) read(line string, total *tally) {
	if strings.HasSuffix(line, "=") && strings.Contains(line, "= test session starts =") {
		if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") {
			p.depth++
		}
		return
	}
	afterMarks := p.marks
	p.marks = madeOf(line, pytestMarks)
	ruled := strings.HasPrefix(line, "=") && strings.HasSuffix(line, "=")
	if ruled {
		line = strings.Trim(line, "= ")
	}
	c, certain, ok := pytestSummary(line)
	switch {
	case !ok:
		heading := ruled && (line == "short test summary info" || line == "warnings summary")
		p.seen = p.seen || heading || isPytestProgress(line)
	case ruled && p.depth > 0:
		p.depth--
		if p.depth == 0 {
			total.add(c)
		}
		p.seen = false
	case !ruled && p.depth == 0 && (p.seen || afterMarks || certain):
		total.add(c)
		p.seen = false
	}
}

func isPytestProgress(line string) bool {
	marks, _, _ := strings.Cut(line, " ")
	return madeOf(marks, pytestMarks) && strings.HasSuffix(line, "%]")
}

// pytestSummary reads a line such as "1 failed, 2 passed in 0.12s". It is
// certain when the words are those of a run too empty to show any progress.
func pytestSummary(line string) (c Counts, certain, ok bool) {
	if line == "" || line[0] != 'n' && (line[0] < '0' || line[0] > '9') {
		return Counts{}, false, false
	}
	list, took, _ := strings.Cut(line, " in ")
	took, _, _ = strings.Cut(took, " (")
	if !isSeconds(took) {
		return Counts{}, false, false
	}
	c.Runner = "pytest"
	if list == "no tests ran" || strings.Contains(list, " tests collected") || list == "1 test collected" {
		return c, true, true
	}
	n := labelled(list, ", ")
	c.Passed = n["passed"] + n["xfailed"] + n["xpassed"]
	c.Failed = n["failed"] + n["error"] + n["errors"]
	c.Skipped = n["skipped"]
	return c, n["deselected"] > 0, c.Passed+c.Failed+c.Skipped+n["deselected"]+n["warning"]+n["warnings"] > 0
}

func (p *pytest) unaccounted() bool { return p.depth > 0 }

// unittest reads the rule, the "Ran" line and the verdict that end a run.
type unittest struct {
	afterRule, afterRan bool
	ran                 int
	// The verdict's skips include whole classes and subtests, which "Ran" does not,
	// so subtraction can fall short of the passes shown as the run went.
	dots int // in the line before the rule
	oks  int // with -v
}

func (u *unittest) read(line string, total *tally) {
	afterRule, afterRan := u.afterRule, u.afterRan
	u.afterRule = len(line) == 70 && madeOf(line, "-")
	u.afterRan = false
	switch {
	case afterRule && strings.HasPrefix(line, "Ran "):
		words := strings.Fields(line)
		if len(words) == 5 && strings.HasPrefix(words[2], "test") && isSeconds(words[4]) {
			u.ran, u.afterRan = number(words[1])
		}
	case afterRan:
		u.readVerdict(line, total)
	case strings.HasSuffix(line, " ... ok") && !strings.HasPrefix(line, "test "): // that would be cargo
		u.oks++
	case madeOf(line, ".FEsxu"):
		u.dots = strings.Count(line, ".")
	case !u.afterRule:
		u.dots = 0
	}
}

func (u *unittest) readVerdict(line string, total *tally) {
	verdict, details, _ := strings.Cut(strings.TrimSuffix(line, ")"), " (")
	if verdict != "OK" && verdict != "FAILED" && verdict != "NO TESTS RAN" {
		return
	}
	c := Counts{Runner: "unittest"}
	for detail := range strings.SplitSeq(details, ", ") {
		label, digits, _ := strings.Cut(detail, "=")
		n, _ := number(digits)
		switch label {
		case "failures", "errors", "unexpected successes":
			c.Failed += n
		case "skipped":
			c.Skipped += n
		}
	}
	c.Passed = max(u.ran-c.Failed-c.Skipped, min(u.dots+u.oks, u.ran-c.Failed), 0)
	total.add(c)
	*u = unittest{}
}
