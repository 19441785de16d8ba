package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

const bom = "\ufeff"

// draft collects the changes to a checkout in memory, so that no file changes if any one of them cannot be used.
type draft struct {
	root    string
	files   []*file
	changes *Changes
}

// file is a text file in a draft. An empty text means that the file is absent. Names that resolve to the same path
// share one file.
type file struct {
	name      string // where it really is, as a slash path of the checkout
	bom       bool
	old, text string
}

func newDraft(dir string, h host) (*draft, error) {
	dir, err := filepath.Abs(dir)
	checkout, found := git.Find(dir)
	if err != nil || !found {
		return nil, &state.Error{
			Exit: state.ExitBadInput, Code: errcode.NoRepository,
			Message: dir + " is not in a git repository, and a host is set up for one", Fix: "git init",
		}
	}
	return &draft{root: checkout.Root, changes: &Changes{Host: h.name, Wrote: []string{}, Deleted: []string{}}}, nil
}

func (d *draft) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d *draft) advise(format string, args ...any) {
	d.changes.Advice = append(d.changes.Advice, fmt.Sprintf(format, args...))
}

// open follows links, but never out of the checkout, where a file may serve other repositories.
func (d *draft) open(name string) (*file, error) {
	path := realPath(d.path(name))
	relative, err := filepath.Rel(d.root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return nil, &state.Error{
			Exit: state.ExitBadInput, Code: errcode.Symlink, Fix: "replace the link with what it points to",
			Message: fmt.Sprintf("%s leads out of the repository, to %s, so nothing was changed", name, path),
		}
	}
	f := &file{name: filepath.ToSlash(relative)}
	for _, opened := range d.files {
		if opened.name == f.name {
			return opened, nil
		}
	}
	data, err := limit.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fileError(path, err)
	}
	f.old, f.bom = strings.CutPrefix(string(data), bom)
	if strings.Contains(f.old, "\x00") {
		return nil, f.unusable(errors.New("it is not saved as UTF-8"))
	}
	f.text = f.old
	d.files = append(d.files, f)
	return f, nil
}

func (f *file) unusable(why error) error {
	return &state.Error{
		Exit: state.ExitBadInput, Code: errcode.BadSettings,
		Fix:     "put that right in " + shell.Quote(f.name) + ", then run the same command again",
		Message: fmt.Sprintf("%s cannot be used, so nothing was changed: %v", f.name, why),
	}
}

func fileError(path string, err error) error {
	return &state.Error{
		Exit: state.ExitBadInput, Code: errcode.FileError,
		Message: err.Error(), Fix: "ls -ld " + shell.Quote(path) + " " + shell.Quote(filepath.Dir(path)),
	}
}

// save writes the files that have changed. It deletes those left empty, and the folders that this empties.
func (d *draft) save() (*Changes, error) {
	for _, f := range d.files {
		var err error
		switch path := d.path(f.name); f.text {
		case f.old:
		case "":
			err = os.Remove(path)
			d.removeEmptyFolders(filepath.Dir(path))
			d.changes.Deleted = append(d.changes.Deleted, f.name)
		default:
			err = f.write(path)
			d.changes.Wrote = append(d.changes.Wrote, f.name)
		}
		if err != nil {
			return nil, fileError(d.path(f.name), err)
		}
	}
	return d.changes, nil
}

func (d *draft) removeEmptyFolders(dir string) {
	for ; dir != d.root; dir = filepath.Dir(dir) {
		if err := os.Remove(dir); err != nil {
			return
		}
	}
}

func (f *file) write(path string) error {
	text := f.text
	if f.bom {
		text = bom + text
	}
	return disk.Replace(path, []byte(text))
}
