package detect

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

func goProject(f folder) *project {
	sign := f.first("go.work", "go.mod")
	if sign == "" {
		return nil
	}
	p := &project{kind: "Go"}
	packages := "./..."
	if sign == "go.work" {
		p.nested = []string{"go.work"}
		used := strings.Fields(strings.ReplaceAll(f.read("go.work"), `"`, ""))
		p.builds = func(dir string) bool {
			return slices.Contains(used, "./"+dir) || slices.Contains(used, dir)
		}
		// ./... stops at another module, and is an error at a root that is no module itself.
		isSubfolder := func(word string) bool { return strings.HasPrefix(word, "./") }
		if !f.has("go.mod") || slices.ContainsFunc(used, isSubfolder) {
			packages = "$(go list -m -f '{{.Path}}/...')"
		}
	}
	p.add(evidence.CheckTest, "go test "+packages, sign)
	p.add(evidence.CheckLint, "go vet "+packages, sign)
	// Without -o, a module with one main package gets a binary in its tree.
	p.add(evidence.CheckBuild, "go build -o /dev/null "+packages, sign)
	for _, suite := range wideSuites() {
		p.add(suite, goSuite(f, suite), suiteSign(suite))
	}
	return p
}
