package salvage

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
)

// IsCache reports whether a tool fills the folder, and can fill it again. A name that people also give to their own
// source or data, such as target or env, counts only with the tool's own mark. dist, out, vendor and .cache never do.
func IsCache(root, name string) bool {
	folder := filepath.Join(root, name)
	beside := filepath.Dir(folder)
	switch path.Base(name) {
	case "node_modules", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".nyc_output",
		"__pycache__", ".venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
		".gradle", ".dart_tool", ".zig-cache", ".stack-work", ".sass-cache", ".phpunit.cache":
		return true
	case "venv", "env", ".env":
		return holds(folder, "pyvenv.cfg") || isTagged(folder)
	case "target":
		return holds(beside, "Cargo.toml", "pom.xml") || isTagged(folder)
	case "_build":
		return holds(beside, "mix.exs", "dune-project") || isTagged(folder)
	case ".build":
		return holds(beside, "Package.swift") || isTagged(folder)
	case "build":
		return holds(beside, "build.gradle", "build.gradle.kts") || isTagged(folder)
	case "obj":
		return holds(folder, "project.assets.json") || isTagged(folder)
	}
	return strings.HasSuffix(name, ".egg-info") || isTagged(folder)
}

// inCache reports whether a folder above name is a cache. git lists the files of one that has its own ignore file.
func inCache(root, name string) bool {
	above := path.Dir(name)
	return above != "." && (IsCache(root, above) || inCache(root, above))
}

func isCacheFile(name string) bool {
	names := []string{".DS_Store", ".coverage", ".eslintcache", ".stylelintcache", ".phpunit.result.cache"}
	return slices.Contains(names, path.Base(name)) || slices.Contains([]string{".pyc", ".tsbuildinfo"}, path.Ext(name))
}

// isTagged reports whether the folder declares itself a cache, by the Cache Directory Tagging Specification.
func isTagged(folder string) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	tag := filepath.Join(folder, "CACHEDIR.TAG")
	if info, err := os.Lstat(tag); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(tag)
	if err != nil {
		return false
	}
	defer file.Close()
	opening, _ := io.ReadAll(io.LimitReader(file, int64(len(signature))))
	return string(opening) == signature
}

// holds reports whether the folder has an entry by one of the names.
func holds(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(folder, name)) })
}
