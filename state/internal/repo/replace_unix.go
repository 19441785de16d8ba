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

// Replace gives a file of home new content, by rename.
// The draft lies under the git directory, so a kill leaves none among the user's files.
func (r *Repo) Replace(name string, data []byte) error {
	drafts := r.Private("drafts")
	if r.InGit && os.MkdirAll(drafts, 0o777) == nil && os.MkdirAll(filepath.Dir(r.Path(name)), 0o777) == nil {
		err := renameio.WriteFile(r.Path(name), data, 0o666, renameio.WithTempDir(drafts))
		if !errors.Is(err, syscall.EXDEV) { // no rename crosses file systems
			return err
		}
	}
	return disk.Replace(r.Path(name), data)
}
