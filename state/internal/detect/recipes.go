package detect

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// rule is one of a Makefile or a justfile.
type rule struct{ tool, file, name string }

func (r rule) command() string { return r.tool + " " + r.name }

func (r rule) sign() string { return "the " + r.name + " rule of " + r.file }

// findRule returns the first of the rules that the folder has.
func findRule(f folder, names ...string) (rule, bool) {
	for _, tool := range []struct {
		name  string
		files []string // it reads only the first of these that exists
	}{
		{"make", []string{"GNUmakefile", "makefile", "Makefile"}},
		{"just", []string{"justfile", "Justfile", ".justfile"}},
	} {
		file := f.first(tool.files...)
		if file == "" {
			continue
		}
		lines := strings.Split(f.read(file), "\n")
		for _, name := range names {
			if slices.ContainsFunc(lines, func(line string) bool { return defines(line, name) }) {
				return rule{tool.name, file, name}, true
			}
		}
	}
	return rule{}, false
}

// recipeProject describes a folder whose Makefile or justfile has a rule called test.
func recipeProject(f folder) *project {
	test, found := findRule(f, "test")
	if !found {
		return nil
	}
	p := &project{folder: f, kind: test.tool, driver: f.read(test.file)}
	p.add(evidence.CheckTest, test.command(), test.sign())
	return p
}

func (p *project) isRecipe() bool { return p.kind == "make" || p.kind == "just" }

func defines(line, name string) bool {
	targets, rest, isRule := strings.Cut(line, ":")
	assigns := strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
	return isRule && !assigns && !strings.HasPrefix(line, "\t") && !strings.ContainsAny(targets, "#=") &&
		slices.Contains(strings.Fields(targets), name)
}

// toolConfigPatterns returns the patterns of the files that say which tools a project runs on itself.
func toolConfigPatterns() []string {
	return []string{".github/workflows/*", ".gitlab-ci.yml", ".pre-commit-config.yaml", "{Makefile,justfile}"}
}
