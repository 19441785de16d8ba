package manifest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	scriptEndings    = ".js .mjs .cjs .jsx .ts .mts .cts .tsx"
	binaryEndings    = ".so .node .wasm"
	generatedEndings = scriptEndings + " " + binaryEndings + " .py .go .rb .rs .java .php .dart .c .h .cc"
	// schemaEndings are those of the files that generators read.
	schemaEndings = ".proto .graphql .gql .sql .templ .pyx .y .l .g4 .coffee .yaml .yml .json"

	buildFolders     = "dist lib build out esm cjs"
	installedFolders = "vendor deps third_party site-packages bower_components yarn husky"
)

// GeneratedFrom returns the folders and file patterns from which setup has generated code, as `tsc` or `protoc` does.
// An edit there makes that code out of date. A file counts as a source if a file in made has the same stem. test is the
// project's test command.
func (p Project) GeneratedFrom(made []string, test string) []string {
	outputs := map[string][]string{}
	for _, name := range made {
		if isOneOf(path.Ext(name), generatedEndings) && folderAmong(name, installedFolders) == "" {
			outputs[stemOf(name)] = append(outputs[stemOf(name)], name)
		}
	}
	isLoaded := map[string]bool{}
	var sources []string
	for _, name := range p.Files {
		for _, output := range outputs[stemOf(name)] {
			if isCompiledFrom(output, name) {
				sources = append(sources, path.Join(path.Dir(name), "*"+path.Ext(name)))
				continue
			}
			build := folderAmong(output, buildFolders)
			if build == "" || !isScript(output) || !isScript(name) || strings.Contains(output, "generated") {
				continue
			}
			if _, known := isLoaded[build]; !known {
				isLoaded[build] = p.mayLoad(build, test)
			}
			if isLoaded[build] {
				sources = append(sources, bundledWith(name))
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

func isScript(name string) bool { return isOneOf(path.Ext(name), scriptEndings) }

// isCompiledFrom judges two files of the same stem by their languages.
func isCompiledFrom(output, source string) bool {
	switch ending := path.Ext(source); {
	case isOneOf(ending, ".c .cc .cpp .rs"):
		return isOneOf(path.Ext(output), binaryEndings)
	case isOneOf(ending, ".ts .tsx"):
		return output == strings.TrimSuffix(source, ending)+".js"
	default:
		return isOneOf(ending, schemaEndings)
	}
}

// bundledWith returns the folder of a script, or a pattern for its siblings at the root, since a bundle is named after
// only one of its sources.
func bundledWith(script string) string {
	if folder := path.Dir(script); folder != "." {
		return folder
	}
	return "*" + path.Ext(script)
}

// folderAmong returns the first folder above a file that is in the list, or "".
func folderAmong(name, list string) string {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if isOneOf(strings.Trim(folder, "._"), list) {
			return folder
		}
	}
	return ""
}

// stemOf gives api for api.pb.go, api_pb2.py and api.proto.
func stemOf(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	for _, mark := range []string{"_grpc", "_pb2", "_pb", "_gen", "_generated", "_templ"} {
		stem = strings.TrimSuffix(stem, mark)
	}
	return stem
}

// mayLoad reports whether a check may run what a package has built into a folder. Most packages that build themselves
// on install test their source, and must not be installed again after each edit.
func (p Project) mayLoad(folder, test string) bool {
	manifest := p.Text("package.json")
	if strings.Contains(test+" "+packageScripts(manifest)["test"], folder) {
		return true
	}
	// A package is also loaded by its root and by its name.
	own := regexp.QuoteMeta(gjson.Get(manifest, "name").Str)
	byName := `(from|require\(|import\(?) ?['"]((\.\./?)+|` + own + `)['"]`
	loads := regexp.MustCompile(`['"](\.\.?/)+` + regexp.QuoteMeta(folder) + `['"/]|` + byName)
	return slices.ContainsFunc(p.Files, func(name string) bool {
		// In a workspace, one package loads what another has built.
		return strings.HasSuffix(name, "/package.json") || isScript(name) && loads.MatchString(p.Text(name))
	})
}
