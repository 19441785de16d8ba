package risky

import (
	"path"
	"slices"
	"strings"
)

// installed holds the ends of the paths that package managers install into. A plain vendor/ is
// not among them, since projects commit that on purpose.
var installed = []string{
	"node_modules", "bower_components", "jspm_packages", ".pnpm-store",
	".venv", "site-packages", "__pypackages__", ".tox", ".nox",
	"vendor/bundle", ".terraform",
}

// markers are the files that give a dependency folder away, whatever it is called.
var markers = []string{"pyvenv.cfg", "conda-meta/history", "composer/installed.json"}

// Folders maps each of the paths that lies in a dependency folder to the outermost such folder.
func Folders(paths []string) map[string]string {
	marked := map[string]bool{}
	for _, name := range paths {
		for _, marker := range markers {
			if folder, found := strings.CutSuffix(name, "/"+marker); found {
				marked[folder] = true
			}
		}
	}
	folders := map[string]string{}
	for _, name := range paths {
		for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			if marked[folder] || endsInOneOf(folder, installed) {
				folders[name] = folder
			}
		}
	}
	return folders
}

// endsInOneOf reports whether the last components of a path are one of the ends.
func endsInOneOf(name string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool {
		before, found := strings.CutSuffix(name, end)
		return found && (before == "" || strings.HasSuffix(before, "/"))
	})
}
