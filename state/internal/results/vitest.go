package results

import "strings"

// vitest reads vitest's console, which names only what fails. hooks/vitest.mjs names the rest.
type vitest struct {
	tally
	tree        *tree
	run         Run
	began       bool
	afterFiles  bool
	failedFiles int
}

func (v *vitest) read(line string) bool {
	afterFiles := v.afterFiles
	v.afterFiles = false
	switch {
	case strings.HasPrefix(line, " RUN  v"):
		v.began = true
	case v.began && strings.HasPrefix(line, " FAIL  "):
		v.readFailure(strings.TrimPrefix(line, " FAIL  "))
	case strings.HasPrefix(line, " Test Files  "):
		v.afterFiles = true
		v.failedFiles = labelled(strings.TrimPrefix(line, " Test Files  "), " | ")["failed"]
	case afterFiles && strings.HasPrefix(line, "      Tests  "):
		list := strings.Replace(strings.TrimPrefix(line, "      Tests  "), "no tests", "0 passed", 1)
		v.readCounts(labelled(list, " | "))
	case strings.HasPrefix(line, "No test files found, exiting with code "):
		v.readCounts(map[string]int{})
	}
	text, _ := unindent(line)
	return v.began && strings.HasPrefix(text, "✓ ")
}

func (v *vitest) readFailure(text string) {
	file, name, isTest := strings.Cut(text, " > ")
	file, _, _ = strings.Cut(file, " [ ")
	unit := Unit{Runner: Vitest, File: v.tree.existing(file)}
	if isTest {
		v.run.name(Test{unit, name, Failed})
	} else {
		v.run.broke(unit)
	}
}

func (v *vitest) readCounts(n map[string]int) {
	if n == nil {
		return
	}
	v.addAccount(Vitest, v.run.counted(Counts{
		Passed: n["passed"], Failed: max(n["failed"]+len(v.run.Broken), v.failedFiles),
		Skipped: n["skipped"] + n["todo"], ExpectedFailures: n["expected fail"],
	}))
	*v = vitest{tally: v.tally, tree: v.tree}
}

func (v *vitest) end() tally {
	if v.began {
		v.addAccount(Vitest, Run{Unfinished: []Unit{{Runner: Vitest}}})
	}
	return v.tally
}
