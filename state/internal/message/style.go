package message

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/git"
)

// recentCommits is how many commits show a repository's style.
const recentCommits = 20

// isConventional reports whether the repository follows Conventional Commits.
func isConventional(ctx context.Context, home git.Checkout) (bool, error) {
	if hasCommitlint(home.Root) {
		return true, nil
	}
	// notch's commits say nothing of the user's habits, and would keep a style alive after the user has left it.
	recent, err := home.Commits().Recent(ctx, recentCommits, "^"+OwnPrefix, "^"+taskKey+": ", `^Revert "`)
	if err != nil {
		return false, err
	}
	lead := 0
	for _, commit := range recent {
		prefix, _ := splitType(commit.Subject)
		switch {
		case prefix != "":
			lead++
		case len(commit.Parents) > 0: // A first commit is often a tool's.
			lead--
		}
	}
	return lead > 0, nil
}

func hasCommitlint(root string) bool {
	entries, _ := os.ReadDir(root) // A folder that cannot be listed shows no configuration.
	isConfiguration := func(entry os.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".commitlintrc") || strings.HasPrefix(entry.Name(), "commitlint.config.")
	}
	if slices.ContainsFunc(entries, isConfiguration) {
		return true
	}
	manifest, err := os.ReadFile(filepath.Join(root, "package.json"))
	return err == nil && gjson.GetBytes(manifest, "commitlint").Exists()
}
