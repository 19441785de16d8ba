// Package disk owns the small operations on files and paths that know nothing of git or of plans.
package disk

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Replace writes a file by rename, so a reader sees the old content or the new. Its mode survives.
func Replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o666)
}

// CopyFile copies a file with its mode, and makes the folders above the copy.
func CopyFile(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := errors.Join(statErr, readErr, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm())
}

// RemoveEmpty removes an empty folder, and never a link to one.
func RemoveEmpty(folder string) {
	if IsFolder(folder) {
		_ = os.Remove(folder)
	}
}

// ReadNote reads one of the JSON files that notch keeps under the git directory. A file that cannot be read or parsed
// counts as not found.
func ReadNote[T any](path string) (note T, found bool) {
	data, err := os.ReadFile(path)
	if err != nil {
		return note, false
	}
	err = json.Unmarshal(data, &note)
	return note, err == nil
}

// WriteNote writes what ReadNote reads.
func WriteNote[T any](path string, note T) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return Replace(path, data)
}

// IgnoreAbsence returns nil for the error of a file that does not exist, and any other error as it is.
func IgnoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
