package local

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Stamp tells whether a file has been edited, mostly without reading it.
type Stamp struct {
	Origin   origin `json:"origin,omitempty"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	SHA256   string `json:"sha256"`
}

// StampOf returns the stamp of a file of root as it is now. That of a missing file is zero.
func StampOf(root, name string) Stamp {
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil {
		return Stamp{}
	}
	s := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if !info.Mode().IsRegular() {
		return s
	}
	file, err := os.Open(filepath.Join(root, name))
	if err != nil {
		return s
	}
	defer file.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, file)
	s.SHA256 = hex.EncodeToString(sum.Sum(nil))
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
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stamps)), func(name string) bool {
		return !stamps[name].IsEdited(root, name)
	})
}
