package testfiles

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

// halves is a file split into its source and its tests. Each half can be compared with the same half of another version
// of the file.
type halves struct {
	source, tests string
	// with returns the file with other tests in it.
	with func(tests string) []byte
}

// splitter takes one kind of file apart. It gives false for a text that it cannot read, and empty halves for nil.
type splitter func(text []byte) (halves, bool)

// halvesOf returns nil for a file that is all of one kind. targets are the scripts and rules that a check calls.
func halvesOf(name string, targets []string) splitter {
	isTarget := func(word string) bool {
		bare := strings.TrimPrefix(strings.TrimPrefix(word, "pre"), "post")
		return strings.HasPrefix(bare, "test") || slices.Contains(targets, word) || slices.Contains(targets, bare)
	}
	switch path.Base(name) {
	case "package.json", "composer.json":
		return func(text []byte) (halves, bool) { return splitJSON(text, isTarget) }
	case "pyproject.toml", "setup.cfg", "Cargo.toml":
		return splitSections
	case "Makefile", "makefile", "GNUmakefile":
		return func(text []byte) (halves, bool) { return splitRules(text, isTarget), true }
	}
	if isRust(name) {
		return splitRust
	}
	return nil
}

// appended returns the halves of a file that stays valid when its tests are moved to the end.
func appended(source, tests string) halves {
	source, tests = strings.TrimSpace(source), strings.TrimSpace(tests)
	return halves{source, tests, func(other string) []byte { return []byte(source + "\n\n" + other + "\n") }}
}

type object map[string]json.RawMessage

// jsonTests is the tests' half of package.json.
type jsonTests struct {
	Settings object `json:",omitempty"`
	Scripts  object `json:",omitempty"`
}

func splitJSON(text []byte, isTarget func(string) bool) (halves, bool) {
	rest, scripts := object{}, object{}
	if text != nil && (json.Unmarshal(withoutBOM(text), &rest) != nil || rest == nil) {
		return halves{}, false
	}
	if raw, found := rest["scripts"]; found && (json.Unmarshal(raw, &scripts) != nil || scripts == nil) {
		return halves{}, false
	}
	isSetting := func(key string) bool { return isOneOf(key, "jest mocha vitest ava tap jasmine c8 nyc") }
	tests := jsonTests{Settings: takeOut(rest, isSetting), Scripts: takeOut(scripts, isTarget)}
	with := func(other string) []byte {
		var put jsonTests
		_ = json.Unmarshal([]byte(other), &put) // it is "", or this function's own encoding
		whole := joined(rest, put.Settings)
		whole["scripts"] = encoded(joined(scripts, put.Scripts))
		return append(encoded(whole), '\n')
	}
	h := halves{source: string(with("")), with: with}
	if len(tests.Settings)+len(tests.Scripts) > 0 {
		h.tests = string(encoded(tests))
	}
	return h, true
}

func takeOut(from object, wanted func(key string) bool) object {
	taken := object{}
	for key, value := range from {
		if wanted(key) {
			taken[key] = value
			delete(from, key)
		}
	}
	return taken
}

func joined(a, b object) object {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func encoded[T object | jsonTests](value T) json.RawMessage {
	text, _ := json.Marshal(value) // its parts were decoded from JSON
	return text
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

var (
	section     = lazy.Regexp(`^\s*\[\[?\s*([A-Za-z][\w.:"' -]*?)\s*\]\]?\s*([#;].*)?\s*$`)
	testSection = lazy.Regexp(`^(tool[.:](pytest|coverage|tox)|coverage:|tox:|testenv|profile\.test|test$)`)
	makeRule    = lazy.Regexp(`^([^\s:=#][^:=#]*)::?($|[^=])`)
)

// splitSections reads TOML and INI by their headings.
func splitSections(text []byte) (halves, bool) {
	inTests := false
	return splitLines(text, func(line string) bool {
		if heading := section().FindStringSubmatch(line); heading != nil {
			inTests = testSection().MatchString(heading[1])
		}
		return inTests
	}), true
}

// splitRules takes the rules that run tests out of a makefile, each with its recipe.
func splitRules(text []byte, isTarget func(string) bool) halves {
	inTests, continued := false, false
	return splitLines(text, func(line string) bool {
		if !continued && !strings.HasPrefix(line, "\t") && strings.TrimSpace(line) != "" {
			rule := makeRule().FindStringSubmatch(line)
			inTests = rule != nil && isTarget(strings.TrimSpace(rule[1]))
		}
		continued = strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
		return inTests
	})
}

func splitLines(text []byte, isTest func(line string) bool) halves {
	var source, tests strings.Builder
	for line := range strings.Lines(string(withoutBOM(text))) {
		if isTest(line) {
			tests.WriteString(line)
		} else {
			source.WriteString(line)
		}
	}
	return appended(source.String(), tests.String())
}

var rustTestMark = lazy.Regexp(`^#\[(cfg\((all\()?test\b|(\w+::)?test\b)`)

// splitRust takes out the top-level items that are marked as tests, or as compiled for tests alone.
// To compare only their names would show neither a witness nor a weakened assertion.
func splitRust(text []byte) (halves, bool) {
	var source, tests strings.Builder
	rest := string(withoutBOM(text))
	depth := 0
	inTest := false
	for rest != "" {
		if depth == 0 && rest[0] == '#' && rustTestMark().MatchString(rest[:min(len(rest), 64)]) {
			inTest = true
		}
		token := rustToken(rest)
		rest = rest[len(token):]
		switch token {
		case "{", "(", "[":
			depth++
		case "}", ")", "]":
			depth--
		}
		if !inTest {
			source.WriteString(token)
			continue
		}
		tests.WriteString(token)
		if depth == 0 && (token == ";" || token == "}" && !strings.HasPrefix(rest, ";")) {
			inTest = false
			tests.WriteString("\n")
			rest = strings.TrimLeft(rest, "\r\n")
		}
	}
	return appended(source.String(), tests.String()), depth == 0 && !inTest
}

var rustLiteral = lazy.Regexp(`^(?s://[^\n]*|/\*.*?(\*/|$)|[bc]?r##".*?("##|$)|[bc]?r#".*?("#|$)|[bc]?r"[^"]*"?|` +
	`"(\\.|[^"\\])*"?|'(\\.[^'\n]{0,8}|[^'\\])'|\w+)`)

// rustToken returns the comment, literal or word with which the text opens, or else its first byte.
func rustToken(text string) string {
	if strings.IndexByte(" \t\r\n{}()[];,.:", text[0]) < 0 {
		if token := rustLiteral().FindString(text); token != "" {
			return token
		}
	}
	return text[:1]
}
