package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Unwatched returns the working files that are marked assume-unchanged or skip-worktree, whose edits Status misses.
func (c Checkout) Unwatched(ctx context.Context) ([]string, error) {
	records, err := c.Command("ls-files", "-z", "-v").Records(ctx)
	var names []string
	for _, record := range records {
		tag, name, _ := strings.Cut(record, " ")
		if strings.Contains("Ssh", tag) && Exists(filepath.Join(c.Root, name)) {
			names = append(names, name)
		}
	}
	return names, err
}
