package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

var rustModule = lazy.Regexp(`(?m)^(?:pub(?:\([\w: ]+\))? )?mod (\w+);`)

// NewTestsOnOldSource returns the files that must be synthesized to run the task's tests on the base's source: the
// mixed files, and the Rust files that must declare a new module for its tests to be built at all.
func (p Project) NewTestsOnOldSource(sorted Sorted) map[string][]byte {
	files := map[string][]byte{}
	var unreached []string
	for _, mixed := range sorted.Mixed {
		files[mixed.Path] = mixed.NewTests
		if mixed.Created && isRust(mixed.Path) {
			unreached = append(unreached, mixed.Path)
		}
	}
	declaredBy := p.newModules()
	for len(unreached) > 0 {
		child := unreached[0]
		unreached = unreached[1:]
		parent, found := declaredBy[child]
		if !found {
			continue
		}
		delete(declaredBy, child)
		text, split := files[parent.file]
		if !split {
			text = p.Old(parent.file)
		}
		if !slices.Contains(modulesIn(text), parent.module) {
			files[parent.file] = slices.Concat(text, []byte("\n#[cfg(test)]\nmod "+parent.module+";\n"))
		}
		unreached = append(unreached, parent.file)
	}
	return files
}

type moduleLine struct{ file, module string }

// newModules gives, for each path at which a newly declared module may lie, the line that declares it.
func (p Project) newModules() map[string]moduleLine {
	lines := map[string]moduleLine{}
	for _, change := range p.Changes {
		if !isRust(change.Path) || p.IsTest(change.Path) {
			continue
		}
		folder := strings.TrimSuffix(change.Path, ".rs")
		if isOneOf(path.Base(folder), "lib main mod") {
			folder = path.Dir(folder)
		}
		old := modulesIn(p.Old(change.Path))
		for _, module := range modulesIn(p.New(change.Path)) {
			if !slices.Contains(old, module) {
				lines[path.Join(folder, module+".rs")] = moduleLine{change.Path, module}
				lines[path.Join(folder, module, "mod.rs")] = moduleLine{change.Path, module}
			}
		}
	}
	return lines
}

func modulesIn(text []byte) []string {
	var names []string
	for _, match := range rustModule().FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
