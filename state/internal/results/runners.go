package results

// A console parses the output of one runner, with colours removed. It accepts only that runner's exact layout, and
// requires the lines that surround a real summary, so that similar output from other programs is not counted.
type console interface {
	// read takes a line that is not empty. It reports whether the line can be left out of the excerpt of a failure.
	read(line string) (noise bool)
	// soFar returns the accounts that are complete so far. Embedding a tally provides it.
	soFar() *tally
	// end returns all that the runner said.
	end() tally
}

// newConsoles returns a reader of each runner's lines but Go's, which a stream holds apart.
//
// To add a runner, write a file of its name, and list its console here. If its lines do not name every test, give it
// a hook: a case in hooks/shim.bash or hooks/preload.cjs, whose report readReport must know. Record real runs of it
// in testdata.
func newConsoles(t *tree) []console {
	return []console{
		&cargo{tree: t}, &nextest{}, &node{tree: t}, &jest{tree: t}, &vitest{tree: t}, &mocha{}, &bun{tree: t},
		&pytest{tree: t}, &unittest{tree: t},
	}
}

// shimmed returns the programs that hooks/shim.bash stands in for.
func shimmed() []string {
	return []string{
		"go", "cargo", "node", "bun", "python", "python3", "pytest", "uv", "poetry",
		"deno", "php", "phpunit", "ctest", "gradle",
	}
}

// readReport reads a file that a hook had a runner write. The end of its name says what it holds.
func readReport(t *tree, path, kind string) Run {
	switch kind {
	case "events":
		return readEvents(t, path)
	case "jest":
		return readJest(t, path)
	case "go":
		return readGoJSON(t, path)
	case "pytest":
		return readJUnit(t, path, Pytest)
	case "bun":
		return readJUnit(t, path, Bun)
	case "deno":
		return readJUnit(t, path, JUnit)
	case "phpunit":
		return readJUnit(t, path, PHPUnit)
	case "ctest":
		return readJUnit(t, path, CTest)
	}
	return Run{}
}
