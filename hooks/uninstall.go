package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/state/errcode"
)

// UninstallResult is the result of Uninstall.
type UninstallResult struct {
	// Files holds those that notch took itself out of.
	Files []string `json:"files"`
	// Left says what only a person can take out or put back.
	Left []string `json:"left,omitempty"`
}

// Uninstall takes notch out of the hooks of the checkout that holds dir, wherever
// a manager has moved them since, and puts the user's own back byte for byte.
func Uninstall(dir string) (*UninstallResult, error) {
	l, err := findLayout(context.Background(), dir)
	if err != nil {
		return nil, explain(err, errcode.HookNotRemoved)
	}
	result := &UninstallResult{Files: []string{}}
	for _, name := range names() {
		for _, path := range l.possibleFiles(name) {
			if err := result.remove(path, name); err != nil {
				return nil, explain(fmt.Errorf("remove the %s hook: %w", name, err), errcode.HookNotRemoved)
			}
		}
		if s := l.slot(name); s.calledByHand() {
			result.leave("%s still calls notch, by lines that notch did not write. Delete them.", s.path)
		}
		if path := filepath.Join(l.own, string(name)); isKept(path, name) {
			result.leave("An earlier %s hook of yours is still at %s, since its place is taken. "+
				"Move it back, or delete it.", name, keptPath(path, name))
		}
	}
	l.unlinkProgram()
	removeLeftFolders(l.own)
	if l.isHusky() {
		removeLeftFolders(l.used)
	}
	return result, nil
}

// possibleFiles returns every file that Install may have written for the hook.
func (l *layout) possibleFiles(name Name) []string {
	var paths []string
	if target, err := filepath.EvalSymlinks(l.own); err == nil && target == l.own {
		own := filepath.Join(l.own, string(name))
		paths = append(paths, own, own+legacyEnding, own+oldEnding)
	}
	husky := filepath.Join(l.root, ".husky", "_")
	if l.isHusky() {
		husky = l.used
	}
	return append(paths, filepath.Join(husky, string(name)), filepath.Join(filepath.Dir(husky), string(name)))
}

func (r *UninstallResult) leave(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Left, note) {
		r.Left = append(r.Left, note)
	}
}

func (r *UninstallResult) remove(path string, name Name) error {
	text, err := readText(path)
	found := parse(text)
	if err != nil || found.block == "" {
		return errors.Join(err, unclosed(path, found))
	}
	r.Files = append(r.Files, path)
	switch {
	case !found.holdsOnlyNotch():
		return maybe.WriteFile(path, []byte(found.before+found.after), 0o777)
	case isKept(path, name):
		// The kept hook may be a folder, which cannot be renamed over a file.
		if err := os.Remove(path); err != nil {
			return err
		}
		return os.Rename(keptPath(path, name), path)
	}
	return os.Remove(path)
}

// removeLeftFolders removes the links and folders that Install made, unless they hold something of the user's.
func removeLeftFolders(folder string) {
	kept := filepath.Join(filepath.Dir(folder), keptFolder)
	entries, _ := os.ReadDir(kept)
	isUsers := func(e os.DirEntry) bool { return !isNeighbourLink(filepath.Join(kept, e.Name()), folder) }
	if !slices.ContainsFunc(entries, isUsers) {
		for _, entry := range entries {
			_ = os.Remove(filepath.Join(kept, entry.Name()))
		}
		_ = os.Remove(kept)
	}
	if err := os.Remove(filepath.Join(folder, folderMark)); err == nil {
		_ = os.Remove(folder)
	}
}
