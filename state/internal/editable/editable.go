// Package editable handles Python's editable installs, which make an environment import a project from one fixed
// checkout, wherever the tests run. It finds them, and provides the script that redirects Python to the files being
// checked.
package editable

import (
	"bytes"
	_ "embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
)

//go:embed sitecustomize.py
var script []byte

// The variables that the script reads.
const (
	// CheckedVariable names the root of the checked files.
	CheckedVariable = "NOTCH_CHECKED"
	// CheckoutsVariable has a line for the root of each checkout. One that lies inside another comes before it.
	CheckoutsVariable = "NOTCH_CHECKOUTS"
	// ReceiptVariable names an empty file, to which the script writes when it has run.
	ReceiptVariable = "NOTCH_REDIRECTED"
)

// WriteScript puts the script into a folder, for PYTHONPATH to name.
func WriteScript(folder string) error {
	file := filepath.Join(folder, "sitecustomize.py")
	if old, _ := os.ReadFile(file); bytes.Equal(old, script) {
		return nil
	}
	return disk.Replace(file, script)
}

// Pointers maps the path of each file that may point an install at its source, such as a .pth file, to its content.
type Pointers map[string][]byte

// Read returns the pointers of the environments at these prefixes.
func Read(prefixes []string) Pointers {
	pointers := Pointers{}
	for _, prefix := range prefixes {
		for _, pattern := range []string{"*.pth", "*.egg-link", "*editable*.py", "*.dist-info/direct_url.json"} {
			names, _ := fs.Glob(os.DirFS(prefix), "lib/python*/site-packages/"+pattern)
			for _, name := range names {
				file := filepath.Join(prefix, name)
				pointers[file], _ = os.ReadFile(file)
			}
		}
	}
	return pointers
}

// Into returns a file that names a path in one of the checkouts, or "".
func (p Pointers) Into(checkouts []string) string {
	var files []string
	for file, text := range p {
		if slices.ContainsFunc(checkouts, func(root string) bool { return mentions(text, root) }) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return ""
	}
	return slices.Min(files)
}

func mentions(text []byte, root string) bool {
	for _, after := range bytes.Split(text, []byte(root))[1:] {
		if len(after) == 0 || bytes.ContainsAny(after[:1], "/\r\n'\"") {
			return true
		}
	}
	return false
}

// TakeBack undoes an install that has pointed the user's own environment at a check tree. Each pointer gets back what
// it held before, or else leads to the same place in home.
func (p Pointers) TakeBack(before Pointers, tree, home string) error {
	for file, text := range p {
		if !mentions(text, tree) {
			continue
		}
		old, existed := before[file]
		if !existed || mentions(old, tree) {
			old = bytes.ReplaceAll(text, []byte(tree), []byte(home))
		}
		if err := disk.Replace(file, old); err != nil {
			return err
		}
	}
	return nil
}
