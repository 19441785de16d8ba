package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Project is the files on which setup runs, each by its slash path.
type Project struct {
	Files []string
	// Text returns "" for a file that is absent, binary or too large to be a script.
	Text func(name string) string
}

// Reads is what a setup command may read, as far as its text and that of its scripts tell.
type Reads struct {
	Files map[string]bool
	// Scripts holds the command, and the text of what that runs.
	Scripts []string
}

// ReadBy begins with the manifests, the command and the packages' hooks, and follows each script to what it names.
func (p Project) ReadBy(command string) Reads {
	t := &trail{
		Project: p, reads: Reads{Files: map[string]bool{}},
		exists: map[string]bool{}, followed: map[string]bool{}, rules: map[string]map[string]string{},
	}
	named := namedBy(command)
	for _, name := range p.Files {
		t.exists[name] = true
		if Is(name) || named[path.Base(name)] {
			t.reads.Files[name] = true
		}
		if path.Base(name) == "package.json" {
			t.packages = append(t.packages, name)
		}
	}
	if command != "" {
		t.followScript(".", command)
		t.followPackages([]string{"install", "prepare"})
	}
	return t.reads
}

// trail is the state of one call of ReadBy.
type trail struct {
	Project
	reads            Reads
	exists, followed map[string]bool
	packages         []string
	// rules holds the scripts of each package.json, and the rules of each Makefile, that has been read.
	rules map[string]map[string]string
}

// Programs whose operands are no input of an install. What a compiler has made is for GeneratedFrom to judge.
const (
	printers  = "echo printf print puts console.log console.error console.warn"
	compilers = "tsc tsup tsdown esbuild babel swc rollup microbundle unbuild vite webpack"
)

// followScript looks for each name in the root, in dir, and in the folders that the script changes to.
func (t *trail) followScript(dir, script string) {
	t.reads.Scripts = append(t.reads.Scripts, script)
	dirs := slices.Compact([]string{".", dir})
	for _, step := range strings.FieldsFunc(strings.ReplaceAll(script, "$(", "\n"), isStepEnd) {
		words := wordsOf(strings.TrimLeft(step, " \t@"))
		if len(words) == 0 || isComment(words[0]) || isOneOf(words[0], printers+" "+compilers) {
			continue
		}
		for i, word := range words {
			if i > 0 && isOneOf(words[i-1], "cd pushd -C") && !slices.Contains(dirs, path.Join(dir, word)) {
				dirs = append(dirs, path.Join(dir, word))
			}
		}
		t.followStep(dirs, words)
	}
}

func isStepEnd(r rune) bool { return strings.ContainsRune("\n;&|`", r) }

func isComment(word string) bool { return word[0] == '#' || strings.HasPrefix(word, "//") }

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func (t *trail) followStep(dirs, words []string) {
	for i, word := range words {
		rest := words[i+1:]
		switch word {
		case "run", "run-script", "run-s", "run-p", "npm-run-all", "pnpm", "yarn":
			t.followPackages(rest)
		case "make", "MAKE", "just":
			t.followTargets(dirs, implied[strings.ToLower(word)], rest)
		case "task", "rake":
			t.followShellScriptsIn(implied[word])
		case "cp", "rsync":
			for _, source := range rest[:max(len(rest)-1, 0)] {
				t.addMatches(dirs, path.Join(withoutVariable(source), "**"))
			}
		case "-m", "import", "from":
			if len(rest) > 0 {
				t.followFile(dirs, strings.ReplaceAll(rest[0], ".", "/")+".py")
			}
		}
		t.followWord(dirs, withoutVariable(word))
	}
}

// withoutVariable takes a path such as $ROOT/tools/patch.sh for a relative one.
func withoutVariable(word string) string {
	if first, rest, found := strings.Cut(word, "/"); found && strings.HasPrefix(first, "$") {
		return rest
	}
	return word
}

func (t *trail) followWord(dirs []string, word string) {
	// A star that follows no folder is mostly a comment's, or a pattern of the language.
	if folder, _, isPattern := strings.Cut(word, "/*"); isPattern && strings.Trim(folder, "./") != "" {
		t.addMatches(dirs, word)
		return
	}
	t.followFile(dirs, word)
	if strings.Contains(word, "/") {
		for _, ending := range strings.Fields(".js .cjs .mjs .ts .json .rb /index.js") {
			t.followFile(dirs, word+ending)
		}
	}
}

func (t *trail) addMatches(dirs []string, pattern string) {
	for _, dir := range dirs {
		whole := path.Join(dir, pattern)
		for _, name := range t.Files {
			if matches, _ := doublestar.Match(whole, name); matches {
				t.reads.Files[name] = true
			}
		}
	}
}

func (t *trail) followFile(dirs []string, word string) {
	for _, dir := range dirs {
		name := path.Join(dir, word)
		if !t.exists[name] || t.followed[name] {
			continue
		}
		t.followed[name] = true
		t.reads.Files[name] = true
		if !namesWhatItDoesNotRun(name) {
			t.followScript(path.Dir(name), t.Text(name))
		}
	}
}

// namesWhatItDoesNotRun reports whether a file is documentation or a build file. Those mention most of the source
// without running it, so the names in them are not followed.
func namesWhatItDoesNotRun(name string) bool {
	for _, names := range implied {
		if slices.Contains(names, path.Base(name)) {
			return true
		}
	}
	return Is(name) && path.Ext(name) != ".txt" || isOneOf(path.Ext(name), ".md .rst .html")
}

// followShellScriptsIn follows the shell scripts named in rule files that notch cannot parse, such as a Rakefile.
func (t *trail) followShellScriptsIn(files []string) {
	for _, name := range files {
		if !t.exists[name] || t.followed["rules of "+name] {
			continue
		}
		t.followed["rules of "+name] = true
		text := t.Text(name)
		t.reads.Scripts = append(t.reads.Scripts, text)
		for _, word := range wordsOf(text) {
			if path.Ext(word) == ".sh" {
				t.followFile([]string{"."}, word)
			}
		}
	}
}
