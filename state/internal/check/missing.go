package check

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// couldNotRun reports whether a failure comes from a command that never began its work.
func couldNotRun(command string, r Result, output *tail) bool {
	switch {
	case r.Exit == 0, r.TimedOut, r.Tests != nil && r.Tests.Passed+r.Tests.Failed+r.Tests.Skipped > 0:
		return false
	case r.Exit == 126, r.Exit == 127:
		return true
	}
	lines := slices.DeleteFunc(output.lines(), func(line string) bool { return line == "" })
	// Only a launcher's own remarks may follow the complaint: any other line shows that something ran.
	for i, line := range slices.Backward(lines) {
		asked := command
		if i > 0 {
			asked += "\n" + lines[i-1] // make and npm print a command before they run it
		}
		if shellLacks(line) || scriptLacks(line) || makeLacks(line, command) || pythonLacks(line, asked) ||
			hasPrefix(line, "error: no such command: `", "error: no such subcommand: `", `go: no such tool "`) {
			return true
		}
		if !isRemark(line) {
			break
		}
	}
	return lacksBrowser(lines)
}

// isRemark reports whether a line is one that make, npm or a similar launcher prints after the real error.
func isRemark(line string) bool {
	_, fromMake := makeSays(line)
	return fromMake || hasPrefix(strings.TrimLeft(line, " \t\u2009["),
		"npm error", "npm ERR!", "npm notice",
		"ELIFECYCLE", "WARN\u2009", "WARN]", `Command "`, "Did you mean ",
		"info Visit https://yarnpkg.com/", "error Command failed with exit code ", "$ yarn run ",
		"help: ", "View all installed commands ", "Find a package to install ")
}

// shellLacks reports whether a line is a shell's "not found" error for a command line. A shell that runs a script
// prefixes the error with the script's name instead, and that is not matched, since the script may be a test.
func shellLacks(line string) bool {
	shell, rest, _ := strings.Cut(line, ": ")
	if !slices.Contains([]string{"bash", "sh", "dash"}, path.Base(shell)) {
		return false
	}
	return hasSuffix(rest, ": command not found", ": not found", ": No such file or directory") ||
		hasPrefix(rest, "0: cannot open ", "0: Can't open ")
}

// scriptLacks reports whether a line is an error of npm, npx, pnpm or yarn about a missing script or program.
func scriptLacks(line string) bool {
	line = strings.TrimLeft(strings.Replace(line, "npm ERR! ", "npm error ", 1), " \u2009[")
	return hasPrefix(line,
		"npm error Missing script: ", "npm error enoent Could not read package.json",
		"npm error npx canceled due to missing packages", "npm error could not determine executable to run",
		"ERR_PNPM_NO_SCRIPT", "ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND",
		"error Couldn't find a package.json file", "Usage Error: Couldn't find a script named ") ||
		hasPrefix(line, `error Command "`, "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL") &&
			hasSuffix(line, `" not found`, `" not found.`)
}

// makeLacks reports whether a line is make's error about a missing makefile, target or program. A missing prerequisite
// does not count, since it may be the code under test.
func makeLacks(line, command string) bool {
	message, ok := makeSays(line)
	if !ok {
		return false
	}
	rest, noRule := strings.CutPrefix(message, "*** No rule to make target ")
	if !noRule {
		return strings.HasPrefix(message, "*** No targets specified and no makefile found") ||
			strings.HasPrefix(message, "*** [") && hasSuffix(message, "] Error 126", "] Error 127")
	}
	goal, _, _ := strings.Cut(strings.TrimLeft(rest, "'`"), "'")
	nested := strings.Contains(strings.TrimSuffix(line, message), "[")
	return !strings.Contains(rest, ", needed by ") && (!nested || slices.Contains(strings.Fields(command), goal))
}

// makeSays returns the message of a line that starts "make: " or "make[1]: ".
func makeSays(line string) (string, bool) {
	speaker, message, _ := strings.Cut(line, ": ")
	speaker, _, _ = strings.Cut(speaker, "[")
	return message, speaker == "make" || speaker == "gmake"
}

// pythonLacks reports whether a line is Python's error about a missing module or file. Only pytest, or one that the
// command names, counts: a test script may well run a module that is still to be written.
func pythonLacks(line, asked string) bool {
	python, rest, _ := strings.Cut(line, ": ")
	if !hasPrefix(strings.ToLower(path.Base(python)), "python", "pypy") {
		return false
	}
	if file, ok := strings.CutPrefix(rest, "can't open file '"); ok {
		file, _, _ = strings.Cut(file, "'")
		return strings.Contains(asked, path.Base(file))
	}
	module, ok := strings.CutPrefix(rest, "No module named ")
	if !ok {
		module, ok = strings.CutPrefix(rest, "Error while finding module specification for '")
		if !ok {
			return false
		}
		// The module's package may exist and fail to import another.
		name, cause, _ := strings.Cut(module, "' (ModuleNotFoundError: No module named '")
		if !strings.HasPrefix(name, strings.TrimSuffix(cause, "')")+".") {
			return false
		}
		module = name
	}
	return module == "pytest" || strings.Contains(asked, "-m "+module) || strings.Contains(asked, "-m"+module)
}

// lacksBrowser reports that Playwright had no browser to launch, and passed no test.
func lacksBrowser(lines []string) bool {
	lacks := false
	for _, line := range lines {
		line = strings.TrimSpace(line)
		digits, rest, _ := strings.Cut(line, " ")
		if _, err := strconv.Atoi(digits); err == nil && strings.HasPrefix(rest, "passed (") {
			return false
		}
		lacks = lacks || strings.Contains(line, "browserType.launch") &&
			strings.Contains(line, ": Executable doesn't exist at ")
	}
	return lacks
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
