package git

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Outside returns the files and folders that no commit of the checkout, or of a submodule at any depth, would
// take in: what is ignored, and what lies in a submodule that is not checked out. A folder stands for all in it.
func (c Checkout) Outside() ([]string, error) {
	subs, err := c.Submodules()
	if err != nil {
		return nil, err
	}
	subs[""] = c
	var all []string
	for _, folder := range slices.Sorted(maps.Keys(subs)) {
		names, err := subs[folder].outside()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			all = append(all, path.Join(folder, name))
		}
	}
	return all, nil
}

func (c Checkout) outside() ([]string, error) {
	names, err := c.Ignored()
	if err != nil {
		return nil, err
	}
	links, err := c.Links()
	for _, link := range links {
		if _, checkedOut := c.Submodule(link.Path); checkedOut {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(c.Root, link.Path))
		for _, entry := range entries {
			names = append(names, path.Join(link.Path, entry.Name()))
		}
	}
	return names, err
}

// Unwatched returns the working files that are marked assume-unchanged or skip-worktree, whose edits Status misses.
func (c Checkout) Unwatched() ([]string, error) {
	records, err := c.git("ls-files", "-z", "-v").records()
	var names []string
	for _, record := range records {
		tag, name, _ := strings.Cut(record, " ")
		if strings.Contains("Ssh", tag) && exists(filepath.Join(c.Root, name)) {
			names = append(names, name)
		}
	}
	return names, err
}
