package detect

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow"
)

// recipeProject describes a folder whose Makefile or justfile has a rule called test.
func recipeProject(f folder) *project {
	for _, tool := range []struct {
		name  string
		files []string // it reads only the first of these that exists
	}{
		{"make", []string{"GNUmakefile", "makefile", "Makefile"}},
		{"just", []string{"justfile", "Justfile", ".justfile"}},
	} {
		file := f.first(tool.files...)
		if file == "" || !slices.ContainsFunc(strings.Split(f.read(file), "\n"), isTestRule) {
			continue
		}
		p := &project{folder: f, kind: tool.name, driver: f.read(file)}
		p.add(flow.CheckTest, tool.name+" test", "the test rule of "+file)
		return p
	}
	return nil
}

func (p *project) isRecipe() bool { return p.kind == "make" || p.kind == "just" }

func isTestRule(line string) bool {
	targets, rest, isRule := strings.Cut(line, ":")
	assigns := strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
	return isRule && !assigns && !strings.HasPrefix(line, "\t") && !strings.ContainsAny(targets, "#=") &&
		slices.Contains(strings.Fields(targets), "test")
}

// automation returns the patterns of the files that say which tools a project runs on itself.
func automation() []string {
	return []string{".github/workflows/*", ".gitlab-ci.yml", ".pre-commit-config.yaml", "{Makefile,justfile}"}
}
