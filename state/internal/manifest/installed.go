package manifest

import (
	"iter"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/limit"
)

// IsVirtualEnv reports whether the folder is an environment of Python's.
func IsVirtualEnv(folder string) bool { return disk.Exists(filepath.Join(folder, "pyvenv.cfg")) }

// IsDependencies reports whether a package manager installs into the folder, a slash path from root.
func IsDependencies(root, name string) bool {
	folder := filepath.Join(root, name)
	return slices.Contains([]string{"node_modules", ".venv", ".tox", ".nox", ".pixi", "Pods"}, path.Base(name)) ||
		strings.HasSuffix("/"+name, "/vendor/bundle") || IsVirtualEnv(folder) ||
		disk.Exists(filepath.Join(folder, "composer", "installed.json"))
}

// CopiedSources returns the folders and archives of the project that an install has copied, and not linked. After an
// edit there, the copy is out of date. made is what the install wrote, and files are the project's own.
func CopiedSources(root string, made, files iter.Seq[string]) []string {
	var sources []string
	for name := range made {
		if IsVirtualEnv(filepath.Join(root, name)) {
			sources = append(sources, installedByPip(root, name)...)
		}
	}
	for name := range files {
		if path.Base(name) == "package.json" {
			sources = append(sources, installedByNode(root, name)...)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// installedByPip reads the record that `pip install .` and its like leave of a local source.
func installedByPip(root, venv string) (sources []string) {
	const pattern = "lib/python*/site-packages/*.dist-info/direct_url.json"
	records, _ := filepath.Glob(filepath.Join(root, venv, pattern))
	for _, file := range records {
		data, _ := os.ReadFile(file)
		address, err := url.Parse(gjson.GetBytes(data, "url").Str)
		if err != nil || address.Scheme != "file" || gjson.GetBytes(data, "dir_info.editable").Bool() {
			continue
		}
		if name, inside := disk.Within(root, address.Path); inside {
			sources = append(sources, name)
		}
	}
	return sources
}

// installedByNode finds the `file:` dependencies of a package. npm links a folder, where pnpm and yarn copy it.
func installedByNode(root, manifest string) (sources []string) {
	data, _ := limit.ReadFile(filepath.Join(root, manifest))
	folder := path.Dir(manifest)
	for _, kind := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for dependency, version := range gjson.GetBytes(data, kind).Map() {
			target, isLocal := strings.CutPrefix(version.Str, "file:")
			source := path.Join(folder, target)
			installed, _ := filepath.EvalSymlinks(filepath.Join(root, folder, "node_modules", dependency))
			if isLocal && installed != filepath.Join(root, source) && disk.Exists(filepath.Join(root, source)) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}
