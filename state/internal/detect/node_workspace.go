package detect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// members returns the patterns of a workspace's packages, or nothing if the folder is not the top of one.
func members(f folder, m manifest) []string {
	var listed struct{ Packages []string }
	// Each of these fails only for a form that the project does not use.
	if f.has("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(f.read("pnpm-workspace.yaml")), &listed)
	} else if json.Unmarshal(m.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(m.Workspaces, &listed)
	}
	return listed.Packages
}

func isMember(patterns []string, dir string) bool {
	member := false
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(path.Clean(pattern), dir) {
			member = !excludes
		}
	}
	return member
}

// workspaceTop returns the folder whose install serves a package: the top of its workspace, or else its own.
func workspaceTop(f folder, own manifest) (folder, manifest) {
	for dir := f.dir; dir != "."; {
		dir = path.Dir(dir)
		above := folder{f.files, dir}
		m, _ := readManifest(above, "package.json") // a broken one is reported for its own folder
		if isMember(members(above, m), strings.TrimPrefix(f.dir, dir+"/")) && above.has("package.json") {
			return above, m
		}
	}
	return f, own
}

// workspaceTests returns a command for the test scripts of a workspace's members, if one has any.
// It is "" for yarn and bun, whose members are then tested one by one.
func workspaceTests(f folder, tool string, patterns []string) string {
	commands := map[string]string{"pnpm": "pnpm -r --no-bail test", "npm": "npm test --workspaces --if-present"}
	hasTest := func(name string) bool {
		m, _ := readManifest(f, name)
		return m.hasTest()
	}
	for _, pattern := range patterns {
		pattern = strings.ReplaceAll(pattern, "**", "{*,*/*}") // not into node_modules
		if slices.ContainsFunc(f.glob(path.Join(pattern, "package.json")), hasTest) {
			return commands[tool]
		}
	}
	return ""
}
