//go:build unix

package repo

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/notch/notch/internal/disk"
)

// Replace is replaceFile for a file of home. The draft lies under the git directory, so a kill leaves none among the user's files.
func (r *Repo) Replace(name string, data []byte) error {
	drafts := r.Private("drafts")
	if r.InGit && os.MkdirAll(drafts, 0o777) == nil && os.MkdirAll(filepath.Dir(r.Path(name)), 0o777) == nil {
		// No rename crosses file systems.
		if err := renameio.WriteFile(r.Path(name), data, 0o666, renameio.WithTempDir(drafts)); !errors.Is(err, syscall.EXDEV) {
			return err
		}
	}
	return disk.Replace(r.Path(name), data)
}
