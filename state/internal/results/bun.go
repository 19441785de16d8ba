package results

import "strings"

// bun reads the counts that end bun's console. Its JUnit report names the tests.
type bun struct {
	tally
	tree   *tree
	run    Run
	began  bool
	file   string
	counts Counts
}

func (b *bun) read(line string) bool {
	if strings.HasPrefix(line, "bun test v") {
		b.began = true
	}
	if !b.began {
		return false
	}
	digits, label, _ := strings.Cut(strings.TrimPrefix(line, " "), " ")
	n, isCount := number(digits)
	switch {
	case isCount && label == "pass":
		b.counts.Passed = n
	case isCount && label == "fail":
		b.counts.Failed = n
	case isCount && (label == "skip" || label == "todo"):
		b.counts.Skipped += n
	case strings.HasSuffix(line, ":") && isScript(line) && !strings.Contains(line, ": "):
		b.file = strings.TrimPrefix(strings.TrimSuffix(line, ":"), "::group::")
	case line == "# Unhandled error between tests":
		b.run.broke(Unit{Runner: Bun, File: b.tree.relative(b.file)})
	case strings.HasPrefix(line, "Ran ") && strings.Contains(line, " across "),
		strings.HasPrefix(line, "No tests found!"), strings.HasPrefix(line, "The following filters did not match "),
		strings.HasPrefix(line, "error: 0 test files matching "):
		b.addAccount(Bun, b.run.counted(b.counts))
		*b = bun{tally: b.tally, tree: b.tree}
	}
	return strings.HasPrefix(line, "(pass) ")
}

func (b *bun) end() tally {
	if b.began {
		b.addAccount(Bun, Run{Unfinished: []Unit{{Runner: Bun}}})
	}
	return b.tally
}
