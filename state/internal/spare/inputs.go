package spare

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/state/internal/manifest"
)

// Fresh is a worktree in which neither setup nor anybody has written.
type Fresh struct {
	tree  Tree
	files map[string]stamp
	// inputs digests each file that setup may read.
	inputs map[string]string
	// scripts holds the setup command, and the text of what that runs.
	scripts []string
}

// Survey looks at a worktree before its setup. It returns nil if no install can be handed to it, or on from it.
func Survey(t Tree, command string) *Fresh {
	if !onOneDevice(t.Root, t.GitDir) || !isPlain(placeOf(t.Root)) {
		return nil
	}
	f := &Fresh{tree: t, files: map[string]stamp{}, inputs: map[string]string{}, scripts: []string{command}}
	err := walk(t.Root, ".", func(name string, now stamp) (bool, error) {
		f.files[name] = now
		return true, nil
	})
	if err != nil {
		return nil
	}
	f.findInputs(command)
	// Such a setup does something for its own task, or for its own folder outside that.
	if f.mentions(`\b(NOTCH_(TASK|PLAN|SLOT|PORT)|docker|direnv)\b`) {
		return nil
	}
	return f
}

func (f *Fresh) mentions(pattern string) bool {
	return slices.ContainsFunc(f.scripts, regexp.MustCompile(pattern).MatchString)
}

// digest covers PATH too, since a version manager puts another node or Python there.
func (f *Fresh) digest() string {
	return manifest.DigestOf(f.scripts[0]+"\n"+os.Getenv("PATH"), f.inputs, func(string) bool { return true })
}

// findInputs begins with the manifests and what the command names, and follows each script to the files that it names.
func (f *Fresh) findInputs(command string) {
	isRead := manifest.ReadBy(command)
	for name := range f.files {
		if isRead(name) {
			f.addInput(name)
		}
	}
}

func (f *Fresh) addInput(name string) {
	now, there := f.files[name]
	if !there || now.Kind == folder || f.inputs[name] != "" {
		return
	}
	f.inputs[name] = contentOf(filepath.Join(f.tree.Root, name))
	for _, script := range f.scriptsIn(name) {
		f.scripts = append(f.scripts, script)
		for _, word := range manifest.Words(script) {
			f.addInput(path.Clean(word))
			f.addInput(path.Join(path.Dir(name), word))
		}
	}
}

// scriptsIn returns what an install may run of a file: all of a script, and a package's hooks.
func (f *Fresh) scriptsIn(name string) []string {
	isPackage := path.Base(name) == "package.json"
	if manifest.Is(name) && !isPackage {
		return nil
	}
	text, isText := readText(filepath.Join(f.tree.Root, name))
	if !isText {
		return nil
	}
	if !isPackage {
		return []string{string(text)}
	}
	all := gjson.GetBytes(text, "scripts").Map()
	var scripts []string
	wanted := strings.Fields("preinstall install postinstall prepare")
	wanted = append(wanted, manifest.Words(f.scripts[0])...)
	for i := 0; i < len(wanted); i++ {
		if script, found := all[wanted[i]]; found {
			delete(all, wanted[i])
			scripts = append(scripts, script.Str)
			wanted = append(wanted, manifest.Words(script.Str)...)
		}
	}
	return scripts
}

// contentOf digests a file, or says why it cannot be read.
func contentOf(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "no file"
	}
	source, err := os.Open(name)
	if err != nil {
		return err.Error()
	}
	defer source.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, source); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
