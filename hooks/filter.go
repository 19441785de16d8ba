package hooks

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
)

const (
	configFile = "notch.toml"
	// watchAll matches every Markdown plan, record and document, whatever notch.toml says.
	watchAll = "\tset -- ':(glob)**/*.md' ':(glob)**/*.ndjson' ':(glob)**/journal/**' ':(glob)**/reviews/**' " +
		"':(glob)**/Implementation Logs/**'"
	// watchFolders narrows the pathspecs to the plans' folders, but only while notch.toml still has the plans line that
	// they were made from. In a task's worktree, home's notch.toml must have that line too.
	watchFolders = `	lists() {
		[ -r "$1" ] && while IFS= read -r line; do case $line in %s*) return 0 ;; esac; done <"$1"
		return 1
	}
	home=
	[ ! -e "$dir/notch-task.json" ] || { read -r home <"$dir/notch-task.json"; home=${home#'{"home":"'}/; }
	lists notch.toml && { [ -z "$home" ] || lists "${home%%%%'"'*}/notch.toml"; } && set -- %s
`
)

// watched returns the lines of shell that set "$@" to pathspecs that match every file that may belong to a plan.
func watched(ctx context.Context, root string, patterns []string) string {
	all := watchAll
	for _, pattern := range patterns {
		if !strings.HasSuffix(pattern, ".md") {
			// git knows no braces.
			opening, _, _ := strings.Cut(pattern, "{")
			all += " " + shell.Quote(strings.ReplaceAll(opening, "**/", "*")+"*")
		}
	}
	all += "\n"
	text, _ := limit.ReadFile(filepath.Join(root, configFile))
	setting := plansSetting(text)
	folders := foldersOf(setting, patterns)
	if folders == nil {
		return all
	}
	// A plan stays governed until the edit that drops it has been committed.
	if checkout, ok := git.Find(root); ok {
		blobs := checkout.Blobs(ctx)
		defer blobs.Close()
		if committed, err := blobs.At("HEAD")(configFile); err == nil && plansSetting(committed) != setting {
			return all
		}
	}
	return all + fmt.Sprintf(watchFolders, shell.Quote(setting), shell.Join(append(folders, configFile)...))
}

// plansSetting returns the setting of plans, if it is on one line, as init writes it.
func plansSetting(config []byte) string {
	return string(regexp.MustCompile(`(?m)^plans *= *\[( *"[^"\\\pC]*" *,?)+ *\]`).Find(config))
}

// foldersOf returns the pathspecs of the folders that hold all that the patterns govern. It returns
// nil when one is the whole repository, or when the patterns are not those of the setting.
func foldersOf(setting string, patterns []string) []string {
	if strings.Count(setting, `"`) != 2*len(patterns) {
		return nil
	}
	var folders []string
	for _, pattern := range patterns {
		folder, _ := doublestar.SplitPattern(pattern)
		if folder == "." || !strings.Contains(setting, `"`+folder) {
			return nil
		}
		folders = append(folders, ":(literal)"+folder)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
