package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/lazy"
)

// followPackages follows the scripts of those names in every package, with the hooks before and after them.
func (t *trail) followPackages(scripts []string) {
	for _, file := range t.packages {
		for _, script := range scripts {
			for _, hook := range []string{"pre", "", "post"} {
				t.followRule(file, hook+script)
			}
		}
	}
}

// followTargets follows the rules that make or just is asked for, or else its first.
func (t *trail) followTargets(dirs, names, targets []string) {
	for _, dir := range dirs {
		for _, name := range names {
			file := path.Join(dir, name)
			if !t.exists[file] {
				continue
			}
			t.reads.Files[file] = true
			isRule := func(target string) bool { return t.rulesOf(file)[target] != "" }
			if !slices.ContainsFunc(targets, isRule) {
				t.followRule(file, firstRule)
			}
			for _, target := range targets {
				t.followRule(file, target)
			}
		}
	}
}

func (t *trail) followRule(file, name string) {
	rule, found := t.rulesOf(file)[name]
	if !found || t.followed[file+"\x00"+name] {
		return
	}
	t.followed[file+"\x00"+name] = true
	t.followScript(path.Dir(file), rule)
	if path.Base(file) == "package.json" {
		return
	}
	prerequisites, _, _ := strings.Cut(rule, "\n")
	for _, other := range wordsOf(prerequisites) {
		t.followRule(file, other)
	}
	for _, match := range makeVariable().FindAllStringSubmatch(rule, -1) {
		t.followRule(file, match[1])
	}
}

func (t *trail) rulesOf(file string) map[string]string {
	if rules, known := t.rules[file]; known {
		return rules
	}
	read := makeRules
	if path.Base(file) == "package.json" {
		read = packageScripts
	}
	t.rules[file] = read(strings.TrimPrefix(t.Text(file), "\uFEFF"))
	return t.rules[file]
}

func packageScripts(text string) map[string]string {
	scripts := map[string]string{}
	for name, script := range gjson.Get(text, "scripts").Map() {
		scripts[name] = script.Str
	}
	return scripts
}

// firstRule is the name of the one that make runs by default.
const firstRule = ""

var makeVariable = lazy.Regexp(`[${][({]\s*(\w+)`)

var makeHeading = lazy.Regexp(`^@?([^\s#:=][^:=]*?)([:?+]?=|:)`)

// makeRules gives each target its prerequisites and its recipe, and each variable its value.
func makeRules(text string) map[string]string {
	lines := map[string][]string{}
	var names []string
	for line := range strings.Lines(text) {
		if heading := makeHeading().FindStringSubmatch(line); heading != nil {
			names, line = strings.Fields(heading[1]), line[len(heading[0]):]
			if heading[2] == ":" && heading[1][0] != '.' && lines[firstRule] == nil {
				lines[firstRule] = []string{heading[1]}
			}
		}
		for _, name := range names {
			lines[name] = append(lines[name], line)
		}
	}
	rules := map[string]string{}
	for name, rule := range lines {
		rules[name] = strings.Join(rule, "")
	}
	return rules
}
