package detect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

const (
	// deepest is how far below the root a project is looked for, and deepestTaken how far its checks are taken:
	// beyond that it is as likely to be a fixture, so it is only named.
	deepest      = 5
	deepestTaken = 3
	// maxFolders bounds the search in a very large repository.
	maxFolders = 5000
	// maxProjects keeps the joined commands readable.
	maxProjects = 12
)

const tooDeep = "it lies more than three folders deep"

// projectsIn returns the project of each language in one folder. within is the folder in which the user runs notch.
func projectsIn(f folder, within string) []*project {
	var found []*project
	for _, describe := range []func(folder) *project{
		goProject, rustProject, phpProject, rubyProject, denoProject, nodeProject, pythonProject,
		jvmProject, dotnetProject, cmakeProject, otherProject,
	} {
		if p := describe(f); p != nil {
			p.folder = f
			found = append(found, p)
		}
	}
	// Deep down, a Makefile alone is more often a fixture's or a dependency's than a project's.
	mayHaveRecipe := found != nil || path.Dir(f.dir) == "." || strings.HasPrefix(within+"/", f.dir+"/")
	if mayHaveRecipe && !slices.ContainsFunc(found, (*project).hasTests) {
		if p := recipeProject(f); p != nil {
			found = append(found, p)
		}
	}
	if len(found) > 0 {
		found[len(found)-1].addSuites(found)
	}
	return found
}

// survey returns the repository's projects, the outer ones first, but for those that are parts of another.
func survey(files fs.FS, within string) []*project {
	var all []*project
	for _, dir := range folders(files, within) {
		for _, p := range projectsIn(folder{files, dir}, within) {
			isDeep := strings.Count(dir, "/") >= deepestTaken && !strings.HasPrefix(within+"/", dir+"/")
			if isDeep && (p.guessed || !p.hasTests()) || !p.placeAmong(all) {
				continue
			}
			if isDeep && !p.testedAbove {
				p.leftOut = tooDeep
			}
			all = append(all, p)
		}
	}
	keepProjectAt(all, within)
	isSure := func(p *project) bool { return p.hasTests() && !p.guessed && p.leftOut != tooDeep }
	tested := slices.ContainsFunc(all, isSure)
	taken := 0
	for _, p := range all {
		switch {
		case p.leftOut != "" || p.dir == ".":
		case p.guessed && tested:
			p.leftOut = "it has no manifest"
		case len(p.checks) == 0:
		case tested && !p.hasTests() && slices.Contains([]string{"website", "site", "docs-site"}, path.Base(p.dir)):
			p.leftOut = "it is documentation"
		case taken == maxProjects:
			p.leftOut = fmt.Sprintf("only the first %d projects are taken", maxProjects)
		default:
			taken++
		}
	}
	return all
}

// placeAmong works out how the project relates to those in the folders above it. It returns false if it is only a part
// of one of them.
func (p *project) placeAmong(found []*project) bool {
	for _, outer := range found {
		subfolder, isBelow := outer.below(p.dir)
		switch {
		case !isBelow:
		case outer.kind == p.kind && (p.guessed || outer.builds != nil && outer.builds(subfolder)):
			return false
		case outer.hasTests() && outer.testsSubfolder(subfolder):
			// The outer command needs this project's install.
			p.testedAbove = true
			delete(p.checks, evidence.CheckTest)
		case outer.isRecipe() && p.hasTests() && !p.testedAbove:
			p.leftOut = fmt.Sprintf("`%s` does not name it", outer.command(evidence.CheckTest))
		}
	}
	if p.testedAbove {
		p.leftOut = ""
	}
	return p.hasTests() || p.testedAbove || !p.guessed
}

// testsSubfolder reports whether the project's test script names a subfolder, or the folder that it is in.
func (p *project) testsSubfolder(subfolder string) bool {
	top, _, _ := strings.Cut(subfolder, "/")
	words := strings.FieldsFunc(p.driver, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()=\"'", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/")
		return word == subfolder || word == top+"/*" || strings.HasPrefix(word, subfolder+"/")
	})
}

// keepProjectAt leaves out every project other than the one that contains the folder within, and those below it. It
// does nothing if the root has tests.
func keepProjectAt(all []*project, within string) {
	chosen := ""
	for _, p := range all {
		if _, holds := p.below(within); p.hasTests() && (holds || p.dir == within || p.dir == ".") {
			if p.dir == "." {
				return
			}
			chosen = p.dir
		}
	}
	for _, p := range all {
		if chosen != "" && p.dir != chosen && !strings.HasPrefix(p.dir, chosen+"/") {
			p.leftOut = "init was run in " + chosen
		}
	}
}

// folders returns the places to look in, the outer ones first.
func folders(files fs.FS, within string) []string {
	ignored := folder{files, "."}.ignoredNames()
	dirs := []string{"."}
	for i := 0; i < len(dirs) && len(dirs) < maxFolders; i++ {
		parent := folder{files, dirs[i]}
		entries, _ := fs.ReadDir(files, parent.dir) // what cannot be listed holds no project
		for _, entry := range entries {
			dir := path.Join(parent.dir, entry.Name())
			isOwn := strings.Count(dir, "/") < deepest && !ignored[entry.Name()] && !ignored[dir]
			isOnTheWay := strings.HasPrefix(within+"/", dir+"/")
			if entry.IsDir() && (isOnTheWay || isOwn && parent.mayHoldProject(entry.Name())) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// mayHoldProject rules out the subfolders whose manifests are usually not the repository's own.
func (f folder) mayHoldProject(name string) bool {
	switch strings.ToLower(name) {
	case "node_modules", "vendor", "third_party", "third-party", "external", "deps", "target", "build", "dist", "venv",
		"testdata", "fixtures", "example", "examples", "sample", "samples", "template", "templates", "doc", "docs",
		"archive", "fuzz", "gen", "generated":
		return false
	case "android", "ios", "linux", "macos", "windows":
		// They are the shells of a cross-platform app.
		if f.has("package.json", "pubspec.yaml") {
			return false
		}
	}
	return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") && !f.has(name+"/.git", name+"/pyvenv.cfg")
}
