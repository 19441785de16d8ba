package config

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// Detected is what a project's files say about its checks.
type Detected struct {
	// Kinds holds any of "Go", "Rust", "Node", "Python" and "make".
	Kinds []string
	// Checks has no Format, which would rewrite files that a task never touched, and no Timeout.
	Checks Checks
	// Smoke has a Start for the first server found, and a Port if its framework fixes one.
	Smoke Smoke
	// Nested names the tools that look into worktrees inside the repository:
	// "jest", "vitest" and "go.work".
	Nested []string
	// Unread says of each manifest that is too broken to read which it is, and why.
	Unread []string
}

// Detect finds a project's checks without running anything. It looks at the
// root, then at the subfolder within and the folders above that, then at all
// the folders one level down, and takes the first of these that gives a test
// command. Failing that, it takes the first that holds a project.
func Detect(project fs.FS, within string) Detected {
	found := findProject(project, within)
	found.addE2E(folder{project, "."}) // end-to-end tests often lie above the projects that they span
	return found
}

func findProject(project fs.FS, within string) Detected {
	dirs := []string{"."}
	for dir := path.Clean(within); dir != "." && fs.ValidPath(dir); dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	var best Detected
	for _, dir := range dirs {
		if best = best.or(detectIn(folder{project, dir})); best.Checks.Test != "" {
			return best
		}
	}
	return best.or(detectBelow(project))
}

// or returns d, which has no test command, unless later has one or d is no project.
// What could not be read is kept from both.
func (d Detected) or(later Detected) Detected {
	unread := union(d.Unread, later.Unread)
	if later.Checks.Test != "" || d.Kinds == nil {
		d = later
	}
	d.Unread = unread
	return d
}

// detectIn returns the checks of every language in one folder, to be run from the root.
func detectIn(f folder) Detected {
	var all Detected
	for _, detect := range []func(folder) Detected{detectGo, detectRust, detectNode, detectPython} {
		all.add(detect(f))
	}
	if all.Checks.Test == "" {
		all.add(detectMake(f))
	}
	if f.dir != "." {
		dir := f.dir
		if strings.HasPrefix(dir, "-") {
			dir = "./" + dir
		}
		enter := "cd " + shell.Quote(dir) + " && "
		all.addE2E(f)
		if all.wrap(enter, ""); all.Smoke.Start != "" {
			all.Smoke.Start = enter + all.Smoke.Start
		}
	}
	return all
}

func detectBelow(project fs.FS) Detected {
	entries, _ := fs.ReadDir(project, ".") // what cannot be listed holds no project
	var found []Detected
	for _, entry := range entries {
		if entry.IsDir() && mayHoldProject(entry.Name()) {
			if d := detectIn(folder{project, entry.Name()}); d.Kinds != nil {
				found = append(found, d)
			}
		}
	}
	var all Detected
	for _, d := range found {
		if len(found) > 1 {
			d.wrap("(", ")")
		}
		all.add(d)
	}
	return all
}

// mayHoldProject rules out the folders whose manifests are usually not the project's own.
func mayHoldProject(name string) bool {
	switch name {
	case "node_modules", "vendor", "third_party", "target", "build", "dist", "venv",
		"testdata", "fixtures", "example", "examples", "doc", "docs":
		return false
	}
	return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_")
}

// add joins other's commands onto d's, so that both must pass.
func (d *Detected) add(other Detected) {
	d.Kinds = union(d.Kinds, other.Kinds)
	d.Nested = union(d.Nested, other.Nested)
	d.Unread = union(d.Unread, other.Unread)
	if d.Smoke.Start == "" {
		d.Smoke = other.Smoke
	}
	for _, slot := range d.Checks.slots() {
		command := other.Checks.Command(slot.key)
		if *slot.command != "" && command != "" {
			*slot.command += " && "
		}
		*slot.command += command
	}
}

func (d *Detected) wrap(before, after string) {
	for _, slot := range d.Checks.slots() {
		if *slot.command != "" {
			*slot.command = before + *slot.command + after
		}
	}
}

func union(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
