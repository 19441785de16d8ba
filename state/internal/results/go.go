package results

import (
	"slices"
	"strings"
)

// goTest reads `go test`, plain or with -v or -json. Without -v it names only the tests that fail.
type goTest struct {
	tally
	files *goFiles
	show  func(line string)
	// pkg is the package in progress. Only its last line gives its name.
	pkg     *goPackage
	cutOffs []goCutOff
	// tallies holds this tally and those of the other consoles of the stream.
	tallies []*tally
	// inJSON holds the packages in progress under -json, whose events interleave.
	inJSON map[string]*goPackage
	// quiet holds the packages that printed only "ok". Under -v, that means that their TestMain ran no test.
	quiet      []string
	wasVerbose bool
}

// A goCutOff is a package whose final line arrived while one of its tests was still running, with the tallies from
// before that line. If the test later continues, that line and everything since were the test's own output, and the
// saved state is restored.
type goCutOff struct {
	pkg     *goPackage
	tallies []tally
	quiet   []string
}

// maxCutOffs bounds how many of those are remembered.
const maxCutOffs = 8

func newGoTest(t *tree, show func(line string), others []console) *goTest {
	g := &goTest{files: &goFiles{tree: t}, show: show, pkg: newGoPackage(show), inJSON: map[string]*goPackage{}}
	g.tallies = []*tally{&g.tally}
	for _, other := range others {
		g.tallies = append(g.tallies, other.soFar())
	}
	return g
}

// take reports whether a line comes from go test or a Go test, and consumes it if so. The line is shown later if it
// turns out to belong to a failure.
func (g *goTest) take(line string) bool {
	if g.takeJSON(line) {
		return true
	}
	if action, name, ok := goProgress(line); ok {
		g.resume(name, action == "RUN" && name == topLevel(name))
		g.pkg.progress(action, name)
		return true
	}
	if outcome, name, ok := goResult(line); ok {
		g.resume(name, false)
		if g.pkg.finish(name, outcome, line) {
			return true
		}
	}
	if ending, ok := goEnding(line); ok {
		if g.pkg.open > 0 {
			g.cutOff()
		}
		g.endPackage(g.pkg, ending, line)
		g.pkg = newGoPackage(g.show)
		return true
	}
	return g.pkg.print(line)
}

func (g *goTest) cutOff() {
	cut := goCutOff{pkg: g.pkg, quiet: g.quiet}
	for _, t := range g.tallies {
		cut.tallies = append(cut.tallies, *t)
	}
	g.cutOffs = append(g.cutOffs[max(0, len(g.cutOffs)-maxCutOffs):], cut)
}

// resume restores a package that was cut off, if the named test is one of its unfinished ones.
func (g *goTest) resume(name string, isNew bool) {
	if isNew || g.pkg.byName[topLevel(name)] != nil {
		return
	}
	for at, cut := range slices.Backward(g.cutOffs) {
		if test := cut.pkg.byName[topLevel(name)]; test != nil && test.outcome == "" {
			g.pkg, g.quiet, g.cutOffs = cut.pkg, cut.quiet, g.cutOffs[:at]
			for i, t := range g.tallies {
				*t = cut.tallies[i]
			}
			return
		}
	}
}

func (g *goTest) endPackage(p *goPackage, ending goPackageEnd, line string) {
	unit := Unit{Runner: Go, Package: tidy(ending.name)}
	var run Run
	switch {
	case ending.isBroken:
		run.broke(unit)
		run.Counts.Packages = true
	case ending.isEmpty && len(p.tests) == 0:
	case len(p.tests) > 0:
		run = p.account(unit, ending.ok, g.files)
	case ending.ok && p.verdict == "" && len(g.quiet) < maxUnits:
		g.quiet = append(g.quiet, unit.Package)
	default:
		run = p.unnamedAccount(unit, ending.ok, g.files)
	}
	g.addAccount(Go, run)
	if !ending.ok || len(run.Unfinished) > 0 {
		p.showUnfinished()
		g.show(line)
	}
}

func (g *goTest) end() tally {
	for name, p := range g.inJSON {
		g.endPackage(p, goPackageEnd{name: name}, "")
	}
	if len(g.pkg.tests) > 0 && g.pkg.verdict == "" {
		g.endPackage(g.pkg, goPackageEnd{}, "")
	} else if len(g.pkg.tests) > 0 {
		// A test binary was run by itself.
		g.endPackage(g.pkg, goPackageEnd{ok: g.pkg.verdict == "PASS"}, "")
	}
	for _, name := range g.quiet {
		if g.wasVerbose {
			g.leftUnfinished(Unit{Runner: Go, Package: name})
		} else {
			g.add(Run{Counts: Counts{Passed: 1, Packages: true}, Nameless: true})
		}
	}
	return g.tally
}

// goProgress reads a line such as "=== RUN   TestAdd".
func goProgress(line string) (action, name string, ok bool) {
	// Output that lacked a newline may come first, but not a test's log, which is indented.
	before, rest, ok := cutLast(line, "=== ")
	if !ok || strings.HasPrefix(before, " ") || before != "" && !strings.HasPrefix(rest, "RUN   Test") {
		return "", "", false
	}
	for _, word := range []string{"RUN  ", "PAUSE", "CONT ", "NAME "} {
		if name, ok := strings.CutPrefix(rest, word+" "); ok {
			return strings.TrimSpace(word), name, true
		}
	}
	return "NAME", "", rest == "NAME"
}

// goResult reads a line such as "--- PASS: TestAdd (0.00s)". A subtest's is indented. That of another test may start
// with its output that lacked a newline.
func goResult(line string) (outcome Outcome, name string, ok bool) {
	if !strings.HasSuffix(line, "s)") {
		return "", "", false
	}
	for word, outcome := range map[string]Outcome{"--- PASS: ": Passed, "--- FAIL: ": Failed, "--- SKIP: ": Skipped} {
		before, rest, found := cutLast(line, word)
		name, took, _ := strings.Cut(strings.TrimSuffix(rest, ")"), " (")
		isLogged := strings.HasPrefix(before, " ") && (name == topLevel(name) || !madeOf(before, " "))
		if found && isSeconds(took) && !isLogged && !strings.Contains(name, " ") {
			return outcome, name, true
		}
	}
	return "", "", false
}

// goPackageEnd is what the line for a package says.
type goPackageEnd struct {
	name                  string
	ok, isEmpty, isBroken bool
}

func goEnding(line string) (goPackageEnd, bool) {
	if line == "no packages to test" || line == "no packages to vet" {
		return goPackageEnd{ok: true, isEmpty: true}, true
	}
	word, rest, found := strings.Cut(line, "\t")
	if !found {
		return goPackageEnd{}, false
	}
	name, rest, _ := strings.Cut(rest, "\t")
	took, _, _ := strings.Cut(rest, "\t")
	took, _, _ = strings.Cut(took, " ")
	hasTime := took == "(cached)" || isSeconds(took)
	switch {
	case word == "ok  " && hasTime:
		return goPackageEnd{name: name, ok: true, isEmpty: strings.HasSuffix(line, " [no tests to run]")}, true
	case word == "?   " && rest == "[no test files]", word == "" && strings.HasPrefix(rest, "\tcoverage: 0.0% of "):
		return goPackageEnd{name: name, ok: true, isEmpty: true}, true
	case word == "FAIL" && hasTime:
		return goPackageEnd{name: name}, true
	case word == "FAIL" && (strings.HasSuffix(name, " [build failed]") || strings.HasSuffix(name, " [setup failed]")):
		name, _, _ = cutLast(name, " [")
		return goPackageEnd{name: name, isBroken: true}, true
	}
	return goPackageEnd{}, false
}

// topLevel returns the name of the function that a Go test or subtest is in.
func topLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
