package detect

import (
	"slices"
	"strings"
)

// testScript returns a command that runs the tests once and ends, or "".
func testScript(tool string, m manifest) string {
	run := tool + " test"
	flags := " "
	switch tool {
	case "bun":
		run = "bun run test" // `bun test` is bun's own runner, not the script
	case "npm":
		flags = " -- "
	}
	script := m.Scripts["test"]
	if !watches(script) {
		if hasWord(script, "react-scripts", "craco", "react-app-rewired") {
			return "CI=true " + run
		}
		return run
	}
	for _, name := range []string{"test:ci", "test:run", "test:once"} {
		if other := m.Scripts[name]; other != "" && !watches(other) {
			return tool + " run " + name
		}
	}
	// Added flags reach only the last command of a script.
	switch last := script[strings.LastIndexAny(script, "&;|")+1:]; {
	case !watches(last), hasWord(last, "nodemon"):
		return ""
	case hasWord(last, "vitest"):
		return run + flags + "--run"
	case hasWord(last, "jest", "react-scripts"):
		return run + flags + "--watch=false --watchAll=false"
	case hasWord(last, "ng"):
		return run + flags + "--watch=false"
	}
	return ""
}

// watches reports whether a script would wait for changes even with no
// terminal, which plain vitest does not.
func watches(script string) bool {
	if hasWord(script, "--watch=false", "--watchAll=false", "--no-watch", "--run") {
		return false
	}
	return hasWord(script, "--watch", "--watch=true", "--watchAll", "--watchAll=true", "nodemon") ||
		hasWord(script, "vitest", "mocha", "ava", "tsc") && hasWord(script, "watch", "-w") ||
		hasWord(script, "ng") && hasWord(script, "test")
}

func hasWord(script string, words ...string) bool {
	return slices.ContainsFunc(strings.Fields(script), func(word string) bool { return slices.Contains(words, word) })
}

// isUnattended reports whether there is a script, and it ends by itself.
func isUnattended(script string) bool {
	return strings.TrimSpace(script) != "" && !watches(script) && !hasWord(script, "open", "--ui")
}

// onlyReads reports whether a script is unattended and rewrites no file.
func onlyReads(script string) bool {
	return isUnattended(script) && !hasWord(script, "--fix", "--write", "--apply")
}
