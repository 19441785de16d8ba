package results

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxSelected keeps a selection within the limit of one argument.
const maxSelected = 1_000

// selections returns the files, by name, that tell the hooks which tests to run. A runner with none runs all.
func selections(t *tree, only []Test) map[string]string {
	if len(only) == 0 {
		return nil
	}
	goNames, cargoNames, files := map[string]bool{}, map[string]bool{}, map[string]bool{}
	ctestNames, phpClasses := map[string]bool{}, map[string]bool{}
	for _, test := range only {
		switch {
		case test.Runner == Go && test.Name != "":
			goNames[topLevel(test.Name)] = true
		case strings.HasSuffix(test.File, ".go"):
			for _, name := range goTestsIn(t.read(test.File)) {
				goNames[name] = true
			}
		case test.Runner == Cargo, test.Runner == Nextest, strings.HasSuffix(test.File, ".rs"):
			cargoNames[strings.TrimSuffix(test.Name, cutMark)] = true
		case test.Runner == CTest:
			ctestNames[test.Name] = true
		case test.Runner == PHPUnit:
			// PHPUnit wants each class in a file of its name.
			phpClasses[strings.TrimSuffix(path.Base(test.File), ".php")] = true
		case test.File == "":
			files[""] = true
		default:
			files[filepath.Join(t.resolved, test.File)] = true
		}
	}
	lists := map[string]string{}
	if names := plainNames(goNames); len(names) > 0 {
		lists["only-go"] = "^(" + strings.Join(names, "|") + ")$"
	}
	if patterns := goPatterns(only); len(patterns) > 0 {
		lists["only-go-packages"] = t.resolved + "\n" + strings.Join(patterns, "\n") + "\n"
	}
	if names := plainNames(cargoNames); len(names) > 0 {
		lists["only-cargo"] = strings.Join(names, "\n") + "\n"
	}
	if names := plainNames(ctestNames); len(names) > 0 {
		lists["only-ctest"] = "^(" + strings.Join(names, "|") + ")$"
	}
	if names := plainNames(phpClasses); len(names) > 0 {
		lists["only-phpunit"] = `/\b(` + strings.Join(names, "|") + ")::/"
	}
	if !files[""] && 0 < len(files) && len(files) <= maxSelected {
		list, _ := json.Marshal(slices.Sorted(maps.Keys(files)))
		lists["only-files"] = string(list)
		lists["only-lines"] = strings.Join(slices.Sorted(maps.Keys(files)), "\n") + "\n"
	}
	return lists
}

// goPatterns returns patterns for the packages of the Go tests, or none if the place of one is not known.
// A pattern with dots, unlike a package's path, is no error where build tags leave the folder empty.
func goPatterns(only []Test) []string {
	patterns := map[string]bool{}
	for _, test := range only {
		switch {
		case test.Runner == Go && test.File == "":
			return nil
		case !strings.HasSuffix(test.File, "_test.go"):
		case path.Dir(test.File) == ".":
			patterns["."] = true
		default:
			patterns["./"+path.Dir(test.File)+"/..."] = true
		}
	}
	return slices.Sorted(maps.Keys(patterns))
}

// plainNames returns the names if each is safe as a filter, and otherwise none. A dot only matches more.
func plainNames(set map[string]bool) []string {
	isPlain := regexp.MustCompile(`^[\pL\pN_][\pL\pN_:.-]*$`).MatchString
	names := slices.Sorted(maps.Keys(set))
	if len(names) > maxSelected || slices.ContainsFunc(names, func(name string) bool { return !isPlain(name) }) {
		return nil
	}
	return names
}

// Missed reports whether a narrowed run has no result for one of the requested tests. Narrowing may be the cause, as
// when a script stops at a runner that was left with no test, so the caller should run the command again in full.
func (r Run) Missed(only []Test) bool {
	if !r.Narrowed {
		return false
	}
	seen := map[Unit]bool{}
	for _, test := range r.Tests {
		seen[test.Unit] = true
	}
	stopped := slices.Concat(r.Broken, r.Unfinished)
	return slices.ContainsFunc(only, func(test Test) bool {
		holds := func(u Unit) bool { return u.Holds(test) }
		return test.Name != "" && !seen[test.Unit] && !slices.ContainsFunc(stopped, holds)
	})
}
