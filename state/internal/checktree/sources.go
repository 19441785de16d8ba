package checktree

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
)

// copiedSources returns the folders and archives of the project that an install has copied, and not linked.
// After an edit there, the checks would run the old copy.
func (t *Tree) copiedSources(made *install) []string {
	var sources []string
	for name, left := range made.Made {
		if left.Folder && isVirtualEnv(t.path(name)) {
			sources = append(sources, t.installedByPip(name)...)
		}
	}
	for name := range t.held.versions {
		if path.Base(name) == "package.json" {
			sources = append(sources, t.installedByNode(name)...)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// installedByPip reads the record that `pip install .` and its like leave of a local source.
func (t *Tree) installedByPip(venv string) (sources []string) {
	const pattern = "lib/python*/site-packages/*.dist-info/direct_url.json"
	records, _ := filepath.Glob(filepath.Join(t.path(venv), pattern))
	for _, file := range records {
		data, _ := os.ReadFile(file)
		address, err := url.Parse(gjson.GetBytes(data, "url").Str)
		if err != nil || address.Scheme != "file" || gjson.GetBytes(data, "dir_info.editable").Bool() {
			continue
		}
		if name, inside := disk.Within(t.Root(), address.Path); inside {
			sources = append(sources, name)
		}
	}
	return sources
}

// installedByNode finds the `file:` dependencies of a package. npm links a folder, where pnpm and yarn copy it.
func (t *Tree) installedByNode(manifest string) (sources []string) {
	data, _ := limit.ReadFile(t.path(manifest))
	folder := path.Dir(manifest)
	for _, kind := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for dependency, version := range gjson.GetBytes(data, kind).Map() {
			target, isLocal := strings.CutPrefix(version.Str, "file:")
			source := path.Join(folder, target)
			installed, _ := filepath.EvalSymlinks(t.path(path.Join(folder, "node_modules", dependency)))
			if isLocal && installed != t.path(source) && git.Exists(t.path(source)) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}
