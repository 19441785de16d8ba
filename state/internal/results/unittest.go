package results

import "strings"

// unittest reads the rule, the "Ran" line and the verdict that end a run, and the tests that are named before them:
// those that fail, and with -v all. hooks/python names all in any case.
type unittest struct {
	tally
	tree *tree
	run  Run
	// rule is the character of the rule in the previous line, if that was one.
	rule     byte
	afterRan bool
	ran      int
	// The verdict's skips include whole classes and subtests, which "Ran" does not,
	// so subtraction can fall short of the passes shown as the run went.
	dots int // in the line before the rule
	oks  int // with -v
	// running is the test that -v has announced. Its result may follow its docstring and its output.
	running   string
	isVerbose bool
}

func (u *unittest) read(line string) bool {
	rule, afterRan := u.rule, u.afterRan
	u.rule, u.afterRan = 0, false
	switch {
	case len(line) == 70 && (madeOf(line, "-") || madeOf(line, "=")):
		u.rule = line[0]
	case rule == '-' && strings.HasPrefix(line, "Ran "):
		words := strings.Fields(line)
		if len(words) == 5 && strings.HasPrefix(words[2], "test") && isSeconds(words[4]) {
			u.ran, u.afterRan = number(words[1])
		}
	case afterRan:
		u.readVerdict(line)
	case rule == '=' && (strings.HasPrefix(line, "FAIL: ") || strings.HasPrefix(line, "ERROR: ")):
		_, heading, _ := strings.Cut(line, " ")
		if id := unittestID(heading); id != "" && !u.isVerbose {
			u.take(id, Failed)
		}
	case madeOf(line, ".FEsxu"):
		u.dots = strings.Count(line, ".")
	default:
		u.dots = 0
		return u.readVerbose(line)
	}
	return false
}

func (u *unittest) readVerbose(line string) bool {
	if id := unittestID(line); id != "" {
		u.running = id
		if strings.HasSuffix(line, ")") && !strings.Contains(line, " ...") {
			return true // its docstring follows
		}
	}
	if u.running == "" {
		return false
	}
	_, word, found := cutLast(line, " ... ")
	if !found {
		word = line
	}
	word, _, _ = strings.Cut(word, " '")
	outcome := map[string]Outcome{
		"ok": Passed, "FAIL": Failed, "ERROR": Failed, "skipped": Skipped,
		"expected failure": ExpectedFailure, "unexpected success": Failed,
	}[word]
	if outcome == "" {
		return false
	}
	if outcome == Passed {
		u.oks++
	}
	u.take(u.running, outcome)
	u.running = ""
	u.isVerbose = true
	return outcome != Failed
}

// unittestID reads the start of a line such as "test_adds (test_cart.Cart.test_adds) ... ok".
// Before Python 3.11, the brackets held only the class.
func unittestID(line string) string {
	method, rest, _ := strings.Cut(line, " ")
	rest, opens := strings.CutPrefix(rest, "(")
	if !opens {
		return ""
	}
	id, rest, closed := strings.Cut(rest, ")")
	if !closed || !strings.Contains(id, ".") || strings.ContainsAny(id, " /:") || rest != "" && rest[0] != ' ' {
		return ""
	}
	if !strings.HasPrefix(method, "test") && !strings.HasPrefix(id, "unittest.") {
		return ""
	}
	return strings.TrimSuffix(id, "."+method) + "." + method
}

func (u *unittest) take(id string, outcome Outcome) {
	if module, isBroken := strings.CutPrefix(id, "unittest.loader._FailedTest."); isBroken {
		file, _ := pythonTest(u.tree, module)
		u.run.broke(Unit{Runner: Unittest, File: file})
		return
	}
	file, names := pythonTest(u.tree, id)
	u.run.name(Test{Unit{Runner: Unittest, File: file}, strings.Join(names, "."), outcome})
}

func (u *unittest) readVerdict(line string) {
	verdict, details, _ := strings.Cut(strings.TrimSuffix(line, ")"), " (")
	if verdict != "OK" && verdict != "FAILED" && verdict != "NO TESTS RAN" {
		return
	}
	var c Counts
	for detail := range strings.SplitSeq(details, ", ") {
		label, digits, _ := strings.Cut(detail, "=")
		n, _ := number(digits)
		switch label {
		case "failures", "errors", "unexpected successes":
			c.Failed += n
		case "skipped":
			c.Skipped += n
		case "expected failures":
			c.ExpectedFailures += n
		}
	}
	c.Passed = max(u.ran-c.Total(), min(u.dots+u.oks, u.ran-c.Failed), 0)
	u.addAccount(Unittest, u.run.counted(c))
	*u = unittest{tally: u.tally, tree: u.tree}
}

func (u *unittest) end() tally {
	if u.isVerbose {
		u.run.leftUnfinished(Unit{Runner: Unittest})
		u.addAccount(Unittest, u.run)
	}
	return u.tally
}
