//go:build unix

package state

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// replace is replaceFile for a file of home. The draft lies under the git directory, so a kill leaves none among the user's files.
func (r *Repo) replace(name string, data []byte) error {
	drafts := r.private("drafts")
	if r.inGit && os.MkdirAll(drafts, 0o777) == nil && os.MkdirAll(filepath.Dir(r.path(name)), 0o777) == nil {
		// No rename crosses file systems.
		if err := renameio.WriteFile(r.path(name), data, 0o666, renameio.WithTempDir(drafts)); !errors.Is(err, syscall.EXDEV) {
			return err
		}
	}
	return replaceFile(r.path(name), data)
}
