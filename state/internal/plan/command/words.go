package command

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Each list has a space at both ends, for among.
const (
	// runners are commands even with no argument, and their first argument may be any word.
	runners = " make pytest tox nox mypy pyright ruff flake8 pylint jest vitest mocha tsc eslint rspec rubocop rake" +
		" phpunit ctest staticcheck golangci-lint shellcheck ls pnpm yarn "
	// launchers need an argument, which may be any word.
	launchers = " npx bunx pnpx uvx grep egrep rg cd mvn gradle sbt bazel xcodebuild "
	// tools open sentences too, as in "docker image builds". Their first argument is a flag, a path or a subcommand.
	tools = " sh bash zsh dash pwsh python python3 py node deno bun ruby perl php java lua npm cargo git docker" +
		" docker-compose podman kubectl helm terraform dotnet swift flutter dart zig mix cabal stack bundle composer" +
		" uv poetry pdm hatch pipenv pip pre-commit playwright cypress prettier biome black gofmt cmake ninja meson" +
		" gcc clang rustc javac curl wget jq sed awk cmp diff cat find wc stat psql sqlite3 env export source timeout" +
		" just task nx turbo ng rails openspec go test [ echo "
	subcommands = " test tests build run check lint vet fmt format exec ci install audit verify validate clippy" +
		" nextest typecheck compile analyze compose config diff status log grep ls-files show plan get all clean" +
		" e2e doc docs bench coverage unit integration package artisan "
	goSubcommands = " test build run vet fmt generate mod list tool install version "
	// targets are the folders and goals that are as usual after a program as a subcommand is.
	targets = " src lib app pkg cmd internal spec dist release generate deploy "
	// outcomes end a sentence about a tool, as in "cargo build faster". So do most words in -ed.
	outcomes = " faster slower quicker smaller fast stable gone done empty quiet happy exist increases decreases" +
		" improves drops rises "
	// proseWords are common in sentences, and rare as arguments.
	proseWords = " the an that this these those it its they them there is are was were be been being has have had" +
		" does do not no and or but if when then than with without to of in on at by for from into as after before" +
		" again still also only both each every any should must will can sure certain twice ok green pass passes" +
		" fails succeed succeeds works working runs builds compiles completes finishes starts loads opens exists" +
		" exits prints outputs returns reports shows lists contains includes matches stays remains looks appears" +
		" creates writes generates produces gives finds handles accepts rejects manually cleanly correctly" +
		" passing successfully locally properly "
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "->" }

// isPlain reports whether a word is all letters, so that it may as well be English.
func isPlain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// isName reports whether a word is spelled as programs are.
func isName(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && isName(strings.ToLower(name))
}

// isScript reports whether a word is the path of something to run, not of something to look at.
func isScript(word string) bool {
	extension := path.Ext(word)
	switch {
	case !strings.Contains(word, "/") || strings.HasSuffix(word, "/"):
		return false
	case strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../"):
		return extension == "" || among(" .sh .bash .py .js .mjs .ts .rb .pl ", extension)
	}
	return extension == ".sh" || extension == "" && among(" bin .bin script scripts ", path.Base(path.Dir(word)))
}

func isProgram(word string) bool {
	return among(runners, word) || among(launchers, word) || among(tools, word) || isScript(word)
}

// isCompoundName reports whether a word is a name such as "my-tool", which is unlikely to start a sentence.
func isCompoundName(word string) bool { return isName(word) && strings.ContainsAny(word, "-_") }

// mayOpenCommand is a quick test that lets most prose skip the shell parser.
func mayOpenCommand(text string) bool {
	word, _, _ := strings.Cut(strings.TrimLeft(text, "(! "), " ")
	word = strings.TrimRight(word, ".,;")
	return isProgram(word) || isAssignment(word) || isCompoundName(word)
}

// hasProse reports whether any word, other than the value of a flag, is typical of a sentence.
func hasProse(words []string) bool {
	for i, word := range words {
		if i > 0 && isFlag(words[i-1]) && !strings.HasSuffix(word, ",") && !among(" and then "+passWords, word) {
			continue
		}
		foreign := strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
		if among(proseWords, word) || strings.HasSuffix(word, ",") || word == "-" && i < len(words)-1 ||
			foreign && !strings.Contains(word, "/") {
			return true
		}
	}
	return false
}

// passWords are prose even after a flag, as in "pytest -q passes".
const passWords = "passes succeeds fails should must exits prints outputs returns reports shows is with works "

// isInvocation reports whether the words are a program with arguments of the kind that it takes.
func isInvocation(words []string) bool {
	if len(words) == 0 {
		return false
	}
	program := words[0]
	args := words[1:]
	if len(args) == 0 {
		return among(runners, program) || isScript(program)
	}
	first := args[0]
	unusual := countUnusual(args)
	// The arguments of these are mostly known words, where those of a script or of grep may be any.
	hasVocabulary := among(runners, program) || among(" mvn gradle sbt bazel ", program) ||
		among(tools, program) && among(subcommands, first)
	switch {
	case hasVocabulary && isSentence(words):
		return false
	case program == "go":
		return among(goSubcommands, first) && unusual <= 2
	case program == "test":
		return isFlag(first) || first == "!" || first == "" && slices.ContainsFunc(args, isComparison)
	case among(" make just task find diff ", program):
		// These are verbs too: "make logo bigger".
		return unusual == 0 || program == "make" && unusual == 1 && (isPlain(first) || isFlag(first))
	case isScript(program):
		return unusual <= 3
	case among(runners, program) || among(launchers, program):
		return unusual <= 2
	case among(tools, program):
		return (!isPlain(first) || among(subcommands, first)) && unusual <= 3
	}
	return isCompoundName(program) && isFlag(first) && unusual == 0
}

// isSentence reports whether the words are a statement about a tool, as in "tsc errors resolved", rather than a call of
// it.
func isSentence(words []string) bool {
	program := words[0]
	args := words[1:]
	last := words[len(words)-1]
	before := words[len(words)-2]
	switch {
	case !isPlain(last) || isUsual(last) || isFlag(before) || before == "run":
		return false
	case among(outcomes, last) || strings.HasSuffix(last, "ed") && !strings.HasSuffix(last, "eed"):
		return true
	case len(args) == 1 || slices.ContainsFunc(args, func(word string) bool { return !isPlain(word) }):
		return false
	}
	// Every word could be English, so an unknown last word is an argument only where the tool expects a name.
	nameIsDue := among(" test check exec ", before) || isProgram(before) || len(args) == 2 && among(tools, program)
	return program == "make" || !nameIsDue || countUnusual(args[:len(args)-1]) > 0
}

// isUsual reports whether a plain word is common as an argument.
func isUsual(word string) bool {
	return among(subcommands, word) || among(targets, word) || among(runners, word) || word == "python"
}

func isComparison(word string) bool { return word == "=" || word == "!=" || isFlag(word) }

// countUnusual counts the plain words that are neither usual nor a flag's value.
func countUnusual(args []string) int {
	count := 0
	for i, word := range args {
		if isPlain(word) && !isUsual(word) && (i == 0 || !isFlag(args[i-1])) {
			count++
		}
	}
	return count
}
