package results

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
)

// takeJSON reads a line of `go test -json`.
func (g *goTest) takeJSON(line string) bool {
	isEvent := strings.HasPrefix(line, `{"Time":"`) || strings.HasPrefix(line, `{"Action":"`) ||
		strings.HasPrefix(line, `{"ImportPath":"`)
	if !isEvent || g.pkg.open > 0 {
		return false
	}
	var e struct{ Action, Package, Test, Output string }
	if json.Unmarshal([]byte(line), &e) != nil {
		return false
	}
	text := Plain(e.Output)
	if e.Action == "build-output" {
		g.show(text)
	}
	if e.Package == "" {
		return strings.HasPrefix(e.Action, "build-")
	}
	p := g.inJSON[e.Package]
	outcome := map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}[e.Action]
	if p == nil && (outcome != "" || len(g.inJSON) >= maxUnits) {
		return true
	}
	if p == nil {
		p = newGoPackage(g.show)
		g.inJSON[e.Package] = p
	}
	// Each JSON event names its test, so a test that begins here cannot be another test's output.
	p.active = nil
	switch {
	case e.Action == "run":
		p.begin(e.Test)
	case e.Action == "output":
		g.printJSON(p, e.Package, e.Test, text)
	case outcome != "" && p.ending != nil:
		g.endPackageInJSON(p, *p.ending, "")
	case outcome != "" && e.Test != "":
		p.finish(e.Test, outcome, "--- FAIL: "+tidy(e.Test))
	case outcome != "":
		g.endPackageInJSON(p, goPackageEnd{name: e.Package, ok: outcome != Failed, isEmpty: outcome == Skipped}, "")
	}
	return true
}

func (g *goTest) printJSON(p *goPackage, name, test, text string) {
	_, _, isProgress := goProgress(text)
	_, _, isResult := goResult(text)
	ending, isEnding := goEnding(text)
	if test != "" {
		p.speaker = p.byName[tidy(test)]
	}
	p.ending = nil
	switch {
	case isProgress, isResult:
	case isEnding && ending.name == name && test == "":
		g.endPackageInJSON(p, ending, text)
	case isEnding && ending.name == name:
		p.ending = &ending
	case !p.print(text) && text != "PASS":
		g.show(text)
	}
}

func (g *goTest) endPackageInJSON(p *goPackage, ending goPackageEnd, line string) {
	delete(g.inJSON, ending.name)
	if ending.ok && !ending.isEmpty && p.verdict == "" && len(p.tests) == 0 {
		g.addAccount(Go, Run{Unfinished: []Unit{{Runner: Go, Package: tidy(ending.name)}}})
		return
	}
	g.endPackage(p, ending, line)
}

// readGoJSON reads the copy of `go test -json` that gotestsum keeps.
func readGoJSON(t *tree, path string) Run {
	file, err := os.Open(path)
	if err != nil {
		return Run{}
	}
	defer file.Close()
	g := newGoTest(t, func(string) {}, nil)
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		g.takeJSON(lines.Text())
	}
	return g.end().Run
}
