package detect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// HidingAdvice returns a sentence for each of the project's tools that would walk into worktrees in this folder of the
// repository. It names the line that stops that, unless the tool's settings already have one.
func HidingAdvice(files fs.FS, worktrees string) []string {
	root := folder{files, "."}
	// Only a runner that starts at the root has the worktrees below it.
	walksIn := func(runner string, settings []string) bool {
		hides := func(name string) bool { return strings.Contains(root.read(name), path.Base(worktrees)) }
		node := nodeProject(root)
		return node != nil && slices.Contains(node.nested, runner) && !slices.ContainsFunc(settings, hides)
	}
	const opening = "%s, run in this checkout, would also find the tests in the tasks' worktrees. Add this %s: %s"
	name := shell.Prose(worktrees)
	var advice []string
	if walksIn("jest", append(root.glob("jest.config.*"), "package.json")) {
		line := fmt.Sprintf(`"modulePathIgnorePatterns": ["<rootDir>/%s/"]`, name)
		advice = append(advice, fmt.Sprintf(opening, "jest", "to its settings", line))
	}
	if walksIn("vitest", append(root.glob("{vitest,vite}.{config,workspace}.*"), "package.json")) {
		line := fmt.Sprintf(`exclude: [...configDefaults.exclude, "%s/**"]`, name)
		where := `under "test" in its settings, with configDefaults from "vitest/config"`
		advice = append(advice, fmt.Sprintf(opening, "vitest", where, line))
	}
	return advice
}
