//go:build unix

package disk

import (
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// ReplaceWith is Replace for content that is written as it is made.
func ReplaceWith(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }()
	if err := write(draft); err != nil {
		return err
	}
	return draft.CloseAtomicallyReplace()
}
