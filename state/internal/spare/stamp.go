package spare

import (
	"os"
	"path"
	"path/filepath"
)

// stamp changes whenever a file does. That of a folder has only its mode.
type stamp struct {
	Kind kind   `json:"k"`
	Mode uint32 `json:"m"`
	Size int64  `json:"s,omitempty"`
	// Time is the ctime, which no program can set back. For a hard-linked file it is the mtime, since pnpm and uv
	// change the ctime with each new link to their store.
	Time   int64 `json:"t,omitempty"`
	Linked bool  `json:"l,omitempty"`
}

type kind int

const (
	special kind = iota
	folder
	file
	symlink
)

// walk visits what lies in a folder, and enters each folder for which visit returns true.
func walk(root, dir string, visit func(name string, now stamp) (enter bool, err error)) error {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		now, err := stampAt(filepath.Join(root, name))
		if err != nil {
			return err
		}
		enter, err := visit(name, now)
		if err == nil && enter && now.Kind == folder {
			err = walk(root, name, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isIntactAt reports whether all of the install is under root as setup left it. There may be more.
func (i *install) isIntactAt(root string) bool {
	for name, left := range i.Entries {
		if now, err := stampAt(filepath.Join(root, name)); err != nil || now != left {
			return false
		}
	}
	return true
}

func (i *install) restamp(root string) (err error) {
	for name := range i.Entries {
		i.Entries[name], err = stampAt(filepath.Join(root, name))
		if err != nil {
			return err
		}
	}
	return nil
}
