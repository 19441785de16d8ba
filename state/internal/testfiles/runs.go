package testfiles

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/internal/shell"
)

// runs is the set of files and targets that some commands execute. It excludes files that they only read, as grep or a
// linter does.
type runs struct {
	project Project
	// patterns match files, and targets are package.json's scripts and make's rules.
	patterns, targets []string
	followed          map[string]bool
}

func (p Project) runsOf(commands []string) *runs {
	r := &runs{project: p, followed: map[string]bool{}}
	for _, command := range commands {
		r.addLine(".", command)
	}
	return r
}

func (r *runs) holds(name string) bool {
	return slices.ContainsFunc(r.patterns, func(pattern string) bool {
		return pattern == name || doublestar.MatchUnvalidated(pattern, name)
	})
}

func (r *runs) addLine(dir, line string) {
	if r.followed[dir+"\x00"+line] {
		return
	}
	r.followed[dir+"\x00"+line] = true
	commands, _ := shell.Parse(line) // a line that does not parse runs nothing
	for _, command := range commands {
		r.addCommand(path.Join(dir, command.Dir), unwrapped(command.Words))
	}
}

// The programs that execute their first operand, and those that execute every one.
const (
	interpreters = "sh bash dash zsh . source node tsx ts-node python pypy ruby perl php lua Rscript java tclsh"
	testRunners  = "pytest py.test jest vitest mocha ava tap tape uvu jasmine rspec bats prove phpunit playwright"
)

func (r *runs) addCommand(dir string, words []string) {
	if len(words) == 0 {
		return
	}
	program := path.Base(words[0])
	if strings.HasPrefix(program, "python") {
		program = "python"
	}
	arguments := words[1:]
	if strings.Contains(words[0], "/") {
		r.addFile(dir, words[0])
	}
	switch {
	case isOneOf(program, "npm pnpm yarn bun deno composer run-s run-p npm-run-all"):
		r.addScripts(dir, program, arguments)
	case isOneOf(program, "make gmake"):
		r.targets = append(r.targets, operands(arguments)...)
	case program == "go" && len(arguments) > 1 && arguments[0] == "run":
		r.addOperands(dir, firstOf(operands(arguments[1:])))
	case isOneOf(program, interpreters):
		r.addInterpreted(dir, program, arguments)
	case isOneOf(program, testRunners):
		r.addTestFiles(dir, arguments)
	}
}

func (r *runs) addInterpreted(dir, program string, arguments []string) {
	for i, word := range arguments {
		rest := arguments[i+1:]
		switch {
		case word == "--test":
			r.addTestFiles(dir, rest)
		case word == "-m" && program == "python" && len(rest) > 0:
			r.addModule(dir, rest[0], rest[1:])
		case strings.HasSuffix(program, "sh") && isOneOf(word, "-c -ec -lc") && len(rest) > 0:
			r.addLine(dir, rest[0])
		case !strings.HasSuffix(program, "sh") && isOneOf(word, "-c -e -p --eval --print --check -l"), word == "-n":
			// The program is inline, or the file is only parsed.
		case strings.HasPrefix(word, "-"), i > 0 && takesValue(arguments[i-1]):
			continue
		default:
			r.addOperands(dir, []string{word})
		}
		return
	}
}

// addModule follows `python -m`.
func (r *runs) addModule(dir, module string, arguments []string) {
	modules := []string{module}
	switch module {
	case "pytest":
		r.addTestFiles(dir, arguments)
	case "unittest":
		r.addTestFiles(dir, arguments)
		modules = operands(arguments)
	}
	for _, name := range modules {
		for parts := strings.Split(name, "."); len(parts) > 0; parts = parts[:len(parts)-1] {
			r.addFile(dir, strings.Join(parts, "/")+".py")
		}
		r.addFile(dir, strings.ReplaceAll(name, ".", "/")+"/__main__.py")
	}
}

// addTestFiles takes a runner's operands and its configuration. With doctests, the operands are source.
func (r *runs) addTestFiles(dir string, arguments []string) {
	for i, word := range arguments {
		if value, found := strings.CutPrefix(word, "--config="); found {
			r.addFile(dir, value)
		} else if i > 0 && isOneOf(arguments[i-1], "--config -c") {
			r.addFile(dir, word)
		}
	}
	if !slices.Contains(arguments, "--doctest-modules") && !slices.Contains(arguments, "related") {
		r.addOperands(dir, operands(arguments))
	}
}

// addScripts follows a package manager into the scripts that it is asked for, as either tree has them.
func (r *runs) addScripts(dir, program string, arguments []string) {
	words := operands(arguments)
	if isOneOf(program, "bun deno") && len(words) > 0 {
		if words[0] == "test" {
			r.addTestFiles(dir, arguments[1:])
		} else {
			isRun := func(word string) bool { return word == "run" }
			r.addOperands(dir, firstOf(slices.DeleteFunc(slices.Clone(words), isRun)))
		}
	}
	if i := slices.Index(arguments, "--"); i >= 0 && slices.Contains(words, "test") {
		r.addTestFiles(dir, arguments[i+1:])
	}
	for _, read := range []func(string) []byte{r.project.Old, r.project.New} {
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal(withoutBOM(read(path.Join(dir, "package.json"))), &manifest) // else it has no scripts
		for _, word := range words {
			if script, found := manifest.Scripts[word]; found {
				r.targets = append(r.targets, word)
				r.addLine(dir, script)
			}
		}
	}
}

// addOperands adds the files that the words name, and any folder among them that is new and has no known test. Other
// folders may contain source.
func (r *runs) addOperands(dir string, words []string) {
	for _, word := range words {
		word, _, _ = strings.Cut(word, "::")
		r.addFile(dir, word)
		if folder := path.Join(dir, word); r.isNewFolder(folder + "/") {
			r.patterns = append(r.patterns, folder+"/**")
		}
	}
}

func (r *runs) isNewFolder(prefix string) bool {
	found := false
	for _, change := range r.project.Changes {
		if !strings.HasPrefix(change.Path, prefix) {
			continue
		}
		if !change.Created || r.project.IsTest(change.Path) {
			return false
		}
		found = true
	}
	inside := func(name string) bool { return strings.HasPrefix(name, prefix) }
	return found && !slices.ContainsFunc(r.project.OldPaths(), inside)
}

// addFile adds a file or pattern. If that lies in a new top-level folder with a name such as "checks", the whole folder
// is added, since it holds the script's helpers.
func (r *runs) addFile(dir, name string) {
	pattern := path.Join(dir, name)
	if !doublestar.ValidatePattern(pattern) {
		return
	}
	r.patterns = append(r.patterns, pattern)
	top, _, _ := strings.Cut(pattern, "/")
	if isOneOf(top, "check checks verify verification acceptance e2e") && r.isNewFolder(top+"/") {
		r.patterns = append(r.patterns, top+"/**")
	}
}

// wrapperArgument matches an option, an assignment or a duration.
var wrapperArgument = lazy.Regexp(`^(-|\w+=|\d[\d.]*[smh]?$)`)

// unwrapped drops the programs that only start another.
func unwrapped(words []string) []string {
	for len(words) > 1 {
		switch first := path.Base(words[0]); {
		case isOneOf(first, "env cross-env exec command time nice timeout npx bunx c8 nyc xvfb-run"),
			wrapperArgument().MatchString(words[0]):
			words = words[1:]
		case isOneOf(first, "uv poetry pipenv pdm hatch") && words[1] == "run",
			isOneOf(first, "bundle npm pnpm yarn") && words[1] == "exec":
			words = words[2:]
		default:
			return words
		}
	}
	return words
}

// operands returns the arguments that are neither an option nor a known option's value.
func operands(arguments []string) []string {
	var words []string
	for i, word := range arguments {
		if !strings.HasPrefix(word, "-") && (i == 0 || !takesValue(arguments[i-1])) {
			words = append(words, word)
		}
	}
	return words
}

func takesValue(option string) bool {
	return isOneOf(option, "-r --require --import --loader -I -W -X -o -k -t -g --grep --cov --collectCoverageFrom "+
		"--findRelatedTests --ignore --exclude --test-reporter --test-name-pattern -C --prefix")
}

func firstOf(words []string) []string { return words[:min(len(words), 1)] }

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
