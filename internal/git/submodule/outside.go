package submodule

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
)

// Outside returns the files and folders that no commit of the checkout, or of a submodule at any depth, would
// take in: what is ignored, and what lies in a submodule that is not checked out. A folder stands for all in it.
func Outside(ctx context.Context, c git.Checkout) ([]string, error) {
	subs, err := All(ctx, c)
	if err != nil {
		return nil, err
	}
	subs[""] = c
	var all []string
	for _, folder := range slices.Sorted(maps.Keys(subs)) {
		names, err := outside(ctx, subs[folder])
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			all = append(all, path.Join(folder, name))
		}
	}
	return all, nil
}

func outside(ctx context.Context, c git.Checkout) ([]string, error) {
	names, err := c.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	links, err := Links(ctx, c)
	for _, link := range links {
		if _, checkedOut := At(c, link.Path); checkedOut {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(c.Root, link.Path))
		for _, entry := range entries {
			names = append(names, path.Join(link.Path, entry.Name()))
		}
	}
	return names, err
}
