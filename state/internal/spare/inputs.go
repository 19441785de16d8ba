package spare

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/manifest"
)

// Fresh is a new worktree in which setup has not run and nothing has been edited.
type Fresh struct {
	tree  Tree
	files map[string]stamp
	// inputs digests each file that setup may read.
	inputs map[string]string
	// scripts holds the setup command, and the text of what that runs.
	scripts []string
}

// Survey records the state of a worktree before its setup. It returns nil if the worktree can neither receive an
// install nor provide one.
func Survey(t Tree, command string) *Fresh {
	if !onOneDevice(t.Root, t.GitDir) || !isPlain(placeOf(t.Root)) {
		return nil
	}
	f := &Fresh{tree: t, files: map[string]stamp{}, inputs: map[string]string{}}
	err := walk(t.Root, ".", func(name string, now stamp) (bool, error) {
		f.files[name] = now
		return true, nil
	})
	if err != nil {
		return nil
	}
	f.findInputs(command)
	// A setup that mentions any of these has effects that copying files cannot reproduce: it depends on the task,
	// registers the folder with a tool, or changes a database.
	if f.mentions(`\b(NOTCH_(TASK|PLAN|SLOT|PORT)|docker|podman|direnv|mise trust|createdb|psql|migrate|db:\w+)\b`) {
		return nil
	}
	return f
}

func (f *Fresh) mentions(pattern string) bool {
	return slices.ContainsFunc(f.scripts, regexp.MustCompile(pattern).MatchString)
}

// digest covers PATH too, since a version manager puts another node or Python there.
func (f *Fresh) digest() string {
	text := strings.Join(f.scripts, "\n") + "\n" + os.Getenv("PATH")
	return manifest.DigestOf(text, f.inputs, func(string) bool { return true })
}

func (f *Fresh) findInputs(command string) {
	project := manifest.Project{
		Files: slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool {
			return f.files[name].Kind == folder || path.Base(name) == ".git"
		}),
		Text: func(name string) string { return manifest.TextOf(filepath.Join(f.tree.Root, name)) },
	}
	reads := project.ReadBy(command)
	f.scripts = slices.Concat(reads.Scripts, []string{manifest.OutsideScripts(command)})
	for name := range reads.Files {
		f.inputs[name] = contentOf(filepath.Join(f.tree.Root, name))
	}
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
