package detect

import (
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

func cmakeProject(f folder) *project {
	lists := strings.ToLower(strings.Join(strings.Fields(f.read("CMakeLists.txt")), ""))
	if !strings.Contains(lists, "project(") {
		return nil
	}
	p := &project{kind: "CMake", builds: always}
	out := "build"
	if f.has(out) && !f.has("build/CMakeCache.txt") && !f.ignoredNames()[out] { // it holds sources
		out = "cmake-build"
	}
	build := "cmake -S . -B " + out + " && cmake --build " + out
	switch {
	case strings.Contains(lists, "enable_testing(") || strings.Contains(lists, "include(ctest"):
		test := "ctest --test-dir " + out + " --output-on-failure"
		p.add(evidence.CheckTest, build+" && "+test, "CMakeLists.txt")
	case f.has("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pubspec.yaml"):
		return nil // the other language's build drives it
	default:
		p.add(evidence.CheckBuild, build, "CMakeLists.txt")
	}
	return p
}
