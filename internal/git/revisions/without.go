package revisions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/notch/notch/internal/git"
)

// NameWithout returns the name that the tree would have without these files and folders. It writes nothing.
func (t Tree) NameWithout(paths []string) (git.OID, error) {
	content, err := t.reader.encodeWithout(t.hash, paths)
	return git.OID(plumbing.ComputeHash(plumbing.TreeObject, content).String()), err
}

func (h *Reader) encodeWithout(folder plumbing.Hash, paths []string) ([]byte, error) {
	entries, err := h.entries(folder)
	if err != nil {
		return nil, err
	}
	var content []byte
	for _, entry := range entries {
		if slices.Contains(paths, entry.Name) {
			continue
		}
		var inside []string
		for _, path := range paths {
			if rest, found := strings.CutPrefix(path, entry.Name+"/"); found {
				inside = append(inside, rest)
			}
		}
		if entry.Mode == filemode.Dir && len(inside) > 0 {
			left, err := h.encodeWithout(entry.Hash, inside)
			if err != nil {
				return nil, err
			}
			if len(left) == 0 {
				continue
			}
			entry.Hash = plumbing.ComputeHash(plumbing.TreeObject, left)
		}
		content = fmt.Appendf(content, "%o %s\x00%s", uint32(entry.Mode), entry.Name, entry.Hash[:])
	}
	return content, nil
}
