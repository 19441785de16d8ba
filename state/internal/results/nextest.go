package results

import "strings"

// nextest reads `cargo nextest run`, which indents what its tests print.
type nextest struct {
	tally
	run   Run
	began bool
	// latest holds each test's place in the run, since a test that is tried again has several lines.
	latest map[[2]string]int
}

func (n *nextest) read(line string) bool {
	const wordEnd = len("     Summary")
	switch {
	case strings.HasPrefix(line, "    Starting ") && strings.Contains(line, " across "):
		n.end()
		n.began = true
		n.latest = map[[2]string]int{}
	case !n.began || len(line) < wordEnd || !strings.HasPrefix(line[wordEnd:], " ["):
		return n.began && isRustsOwnFrame(line)
	case strings.HasPrefix(line, "     Summary ["):
		n.readSummary(line)
	default:
		_, test, _ := strings.Cut(line, "] ")
		return n.readResult(strings.TrimSpace(line[:wordEnd]), test)
	}
	return false
}

// readResult reads the ends of a line such as "PASS [   0.006s] (1/3) shop adds".
func (n *nextest) readResult(status, text string) bool {
	outcome := Failed
	switch word := status[strings.LastIndex(status, " ")+1:]; word {
	case "PASS", "LEAK":
		outcome = Passed
	case "SKIP":
		outcome = Skipped
	case "SLOW", "START", "TERMINATING", "TRMNTG", "SETUP":
		return false
	}
	if strings.HasPrefix(text, "(") {
		_, text, _ = strings.Cut(text, ") ")
	}
	binary, name, found := strings.Cut(text, " ")
	if !found || strings.HasPrefix(status, "SETUP") || len(n.run.Tests) >= maxTests {
		return false
	}
	key := [2]string{tidy(binary), tidy(strings.TrimSpace(name))}
	if at, isRetry := n.latest[key]; isRetry {
		n.run.Tests[at].Outcome = outcome
	} else {
		n.latest[key] = len(n.run.Tests)
		n.run.name(Test{Unit{Runner: Nextest, Package: key[0]}, key[1], outcome})
	}
	return outcome != Failed
}

func (n *nextest) readSummary(line string) {
	ran, list, _ := strings.Cut(line, " run: ")
	counts := labelled(withoutRemarks(list), ", ")
	if counts == nil {
		return
	}
	if strings.Contains(ran, "/") {
		n.run.leftUnfinished(Unit{Runner: Nextest})
	}
	failed := counts["failed"] + counts["exec failed"] + counts["timed out"]
	n.addAccount(Nextest, n.run.counted(Counts{Passed: counts["passed"], Failed: failed, Skipped: counts["skipped"]}))
	*n = nextest{tally: n.tally}
}

func (n *nextest) end() tally {
	if n.began {
		n.run.leftUnfinished(Unit{Runner: Nextest})
		n.addAccount(Nextest, n.run)
		*n = nextest{tally: n.tally}
	}
	return n.tally
}

// withoutRemarks removes each remark such as " (1 slow, 1 flaky)".
func withoutRemarks(s string) string {
	before, rest, found := strings.Cut(s, " (")
	if !found {
		return s
	}
	_, after, _ := strings.Cut(rest, ")")
	return before + withoutRemarks(after)
}
