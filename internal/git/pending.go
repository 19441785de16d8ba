package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Merging returns the other parents of the merge that is under way.
func (c Checkout) Merging(ctx context.Context) ([]OID, error) {
	text, err := c.note("MERGE_HEAD")
	var parents []OID
	for _, name := range strings.Fields(text) {
		parents = append(parents, OID(name))
	}
	if text != "" || err != nil {
		return parents, err
	}
	// A merge without conflicts writes no MERGE_HEAD before its hook runs.
	for _, entry := range os.Environ() {
		variable, _, _ := strings.Cut(entry, "=")
		if name, found := strings.CutPrefix(variable, "GITHEAD_"); found && c.Refs().Has(ctx, OID(name)) {
			parents = append(parents, OID(name))
		}
	}
	return parents, nil
}

// Copying is what the commit being made takes from other commits, without having them as parents.
type Copying struct {
	Squashed []OID
	Picked   OID
	// Subject opens the message that git has prepared. It is all that `cherry-pick --no-commit` leaves.
	Subject string
	// Reverts is true for a revert that git commits at once, which no pre-commit hook sees.
	Reverts bool
}

// Copying returns what a squash, a cherry-pick or a revert has brought into the index.
func (c Checkout) Copying(ctx context.Context) (Copying, error) {
	var copying Copying
	squash, squashErr := c.note("SQUASH_MSG")
	for line := range strings.Lines(squash) {
		if words := strings.Fields(line); strings.HasPrefix(line, "commit ") && len(words) > 1 {
			copying.Squashed = append(copying.Squashed, OID(words[1]))
		}
	}
	message, err := c.note("MERGE_MSG")
	if message != "" {
		copying.Subject = subject(message)
		copying.Picked, _, err = c.Refs().Resolve(ctx, "CHERRY_PICK_HEAD")
	}
	if err == nil && copying.Picked == "" && strings.Contains(message, "\nThis reverts commit ") {
		var paused bool
		_, paused, err = c.Refs().Resolve(ctx, "REVERT_HEAD")
		copying.Reverts = !paused
	}
	return copying, errors.Join(squashErr, err)
}

func subject(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(first)
}

// note reads one of the files in which git keeps an operation under way. It is empty when there is none.
func (c Checkout) note(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(c.GitDir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}
