package local

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// origin says how a file that is no part of a task's work came into its tree.
type origin string

const (
	// CopiedIn files, such as .env, stay out of the commit whatever is done to them.
	CopiedIn origin = "copy"
	// A file that setup wrote, such as a lock file, stays out until somebody edits
	// it. The checks may then depend on the edit, so from there on it is work.
	BySetup origin = "setup"
)

// HomeID keeps, between tasks without worktrees, what setup made in home. No task can have this ID.
const HomeID plan.ID = "_home"

// Stamp tells whether a file has been edited, mostly without reading it.
type Stamp struct {
	Origin   origin `json:"origin,omitempty"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	SHA256   string `json:"sha256"`
}

func StampOf(root, name string) Stamp {
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil {
		return Stamp{}
	}
	s := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if file, err := os.Open(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
		defer file.Close()
		sum := sha256.New()
		_, _ = io.Copy(sum, file)
		s.SHA256 = hex.EncodeToString(sum.Sum(nil))
	}
	return s
}

// IsEdited reports whether the file is there, with other content than it had.
func (s Stamp) IsEdited(root, name string) bool {
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil || info.Size() == s.Size && info.ModTime().UnixNano() == s.Modified {
		return false
	}
	return StampOf(root, name).SHA256 != s.SHA256
}

// WrittenSince returns the files that have been edited since their stamps.
func WrittenSince(root string, stamps map[string]Stamp) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stamps)), func(name string) bool { return !stamps[name].IsEdited(root, name) })
}

func (s State) Copied() map[string]Stamp {
	copied := maps.Clone(s.Scratch)
	maps.DeleteFunc(copied, func(_ string, then Stamp) bool { return then.Origin != CopiedIn })
	return copied
}

// MadeBySetup returns the files that are still as setup left them.
func (s State) MadeBySetup(root string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Scratch)), func(name string) bool {
		return s.Scratch[name].Origin != BySetup || s.Scratch[name].IsEdited(root, name)
	})
}

// IsScratch reports whether an uncommitted file is no part of the task's work.
func (s State) IsScratch(root, name string) bool {
	then, known := s.Scratch[name]
	return known && (then.Origin == CopiedIn || !then.IsEdited(root, name))
}
