// Package manifest knows which of a project's files decide what its setup command installs, and where that goes.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// manifests holds the base names, in lower case, of manifests, lock files and the settings of package managers.
var manifests = sync.OnceValue(func() map[string]bool {
	const names = `package.json npm-shrinkwrap.json pnpm-workspace.yaml .pnpmfile.cjs .npmrc .yarnrc .yarnrc.yml
		bunfig.toml deno.json deno.jsonc bower.json lerna.json rush.json binding.gyp .nvmrc .node-version
		pyproject.toml setup.py setup.cfg pipfile uv.toml poetry.toml pdm.toml hatch.toml pixi.toml pip.conf tox.ini
		environment.yml environment.yaml .python-version
		go.mod go.sum go.work go.work.sum
		cargo.toml rust-toolchain rust-toolchain.toml
		gemfile gems.rb gems.locked .ruby-version composer.json cpanfile cpanfile.snapshot
		pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts gradle.properties
		gradle-wrapper.properties libs.versions.toml build.sbt plugins.sbt deps.edn project.clj
		packages.config nuget.config global.json directory.packages.props directory.build.props paket.dependencies
		mix.exs rebar.config gleam.toml manifest.toml project.toml pubspec.yaml package.swift package.resolved
		podfile cartfile cartfile.resolved stack.yaml package.yaml cabal.project cabal.project.freeze dune-project
		elm.json shard.yml build.zig.zon conanfile.txt conanfile.py vcpkg.json
		flake.nix shell.nix default.nix devbox.json brewfile .tool-versions mise.toml .mise.toml .gitmodules`
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
})

// Is reports whether the file at a slash path is one that an install reads.
func Is(name string) bool {
	folder, base := path.Split(strings.ToLower(name))
	extension := path.Ext(base)
	switch extension {
	case ".lock", ".lockb", ".lockfile", ".gemspec", ".cabal", ".opam", ".csproj", ".fsproj", ".vbproj", ".prisma":
		return true
	case ".txt", ".in", ".pip":
		return strings.Contains(folder+base, "requirements") || strings.Contains(base, "constraints")
	case ".patch", ".diff":
		return path.Base(folder) == "patches"
	case ".json", ".yaml", ".yml", ".toml", ".hcl":
		stem := strings.TrimSuffix(base, extension)
		if strings.HasSuffix(stem, "-lock") || strings.HasSuffix(stem, ".lock") || strings.HasPrefix(stem, "pylock") {
			return true
		}
	}
	return manifests()[base]
}

// Digest changes whenever setup has to run again: with the command, or with a file that it may read.
// files gives a version, such as the blob, of each file by its slash path. text is Project.Text.
func Digest[V ~string](command string, files map[string]V, text func(name string) string) string {
	read := Project{Files: slices.Sorted(maps.Keys(files)), Text: text}.ReadBy(command).Files
	return DigestOf(command+OutsideScripts(command), files, func(name string) bool { return read[name] })
}

// OutsideScripts returns the text of the scripts that the command names by their absolute paths.
func OutsideScripts(command string) string {
	var texts []string
	for _, word := range wordsOf(command) {
		if path.IsAbs(word) && (isScript(word) || isOneOf(path.Ext(word), ".sh .bash .py .rb")) {
			texts = append(texts, "\n"+TextOf(word))
		}
	}
	return strings.Join(texts, "")
}

// TextOf is Project.Text for a file on disk.
func TextOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > MaxText {
		return ""
	}
	content, _ := os.ReadFile(file)
	return AsText(content)
}

// MaxText is the size limit of a file that is read as a script or a setting.
const MaxText = 4 << 20

// AsText returns "" for the content of a binary file.
func AsText(content []byte) string {
	if slices.Contains(content, 0) {
		return ""
	}
	return string(content)
}

// wordsOf splits a command or a script at every character that can delimit a file name.
func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>\"'`=", r) })
}

// DigestOf digests a text, and the versions of the files that count.
func DigestOf[V ~string](text string, files map[string]V, counts func(name string) bool) string {
	var names []string
	for name := range files {
		if counts(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", text)
	for _, name := range names {
		fmt.Fprintf(sum, "%q %s\n", name, files[name])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// implied maps a program to the files that it reads by default.
var implied = map[string][]string{
	"make":  {"Makefile", "makefile", "GNUmakefile"},
	"just":  {"justfile", "Justfile", ".justfile"},
	"task":  {"Taskfile.yml", "Taskfile.yaml"},
	"rake":  {"Rakefile"},
	"cmake": {"CMakeLists.txt", "CMakePresets.json"},
	"meson": {"meson.build"},
}

// namedBy returns the base names of the files that a command may run or read, as `sh tools/install.sh` does.
func namedBy(command string) map[string]bool {
	named := map[string]bool{}
	for _, word := range wordsOf(command) {
		named[path.Base(word)] = true
		for _, name := range implied[word] {
			named[name] = true
		}
	}
	return named
}
