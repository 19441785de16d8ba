// Package git owns every dealing with git. It runs the git program, and reads
// the few pointer files that let a reading command start no process at all.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// OID is the name of a git object, in hexadecimal.
type OID string

// Short returns the name as people read it.
func (o OID) Short() string { return string(o[:min(len(o), 10)]) }

// UnmarshalText takes hexadecimal alone, so that a note cannot hand git anything else.
func (o *OID) UnmarshalText(text []byte) error {
	if len(bytes.Trim(text, "0123456789abcdef")) > 0 {
		return fmt.Errorf("%q is not the name of a git object", text)
	}
	*o = OID(text)
	return nil
}

// Checkout is one working tree of a repository. Its paths are absolute and free of symlinks.
type Checkout struct {
	Root      string
	GitDir    string // this checkout's own: HEAD, the index
	CommonDir string // shared by every worktree of the repository
}

// Find returns the checkout that holds dir. A worktree that was copied or moved with its repository is that
// repository's, whichever it still names.
func Find(dir string) (Checkout, bool) {
	for {
		if tree, ok := UnlinkedAt(dir); ok {
			return tree.Checkout, true
		}
		if c, ok := At(dir); ok {
			return c, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Checkout{}, false
		}
		dir = parent
	}
}

// At returns the checkout whose root is exactly root. It never looks upwards,
// so a folder that has stopped being a worktree is not mistaken for its parent.
func At(root string) (Checkout, bool) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Checkout{}, false
	}
	gitDir := filepath.Join(root, ".git")
	if target, ok := pointer(gitDir, "gitdir: "); ok {
		gitDir = target
	}
	if gitDir, err = filepath.EvalSymlinks(gitDir); err != nil || !Exists(filepath.Join(gitDir, "HEAD")) {
		return Checkout{}, false
	}
	common, ok := pointer(filepath.Join(gitDir, "commondir"), "")
	if !ok {
		common = gitDir
	}
	return Checkout{Root: root, GitDir: gitDir, CommonDir: common}, true
}

// Main returns the repository's first checkout, where it has the usual layout.
func (c Checkout) Main() (Checkout, bool) {
	main, ok := At(filepath.Dir(c.CommonDir))
	return main, ok && main.GitDir == c.CommonDir
}

// Exclude has git ignore a folder of the checkout, without touching a tracked file.
func (c Checkout) Exclude(folder string) error {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	rule := "/" + escape.Replace(folder)
	// A closing slash matches no link.
	if info, err := os.Lstat(filepath.Join(c.Root, folder)); err != nil || info.IsDir() {
		rule += "/"
	}
	path := filepath.Join(c.CommonDir, "info", "exclude")
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(strings.Split(strings.ReplaceAll(string(old), "\r", ""), "\n"), rule) {
		return nil
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		rule = "\n" + rule
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(rule + "\n")
	return errors.Join(err, f.Close())
}

// pointer reads a file that holds one path, relative to the file's own folder.
func pointer(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", false
	}
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return filepath.Clean(target), ok
}

func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IgnoreRule returns the line of an ignore file that matches one path. A line end in the path becomes a wildcard.
func IgnoreRule(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(name)
}

func IsFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
