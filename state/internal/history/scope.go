package history

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
)

// Patterns returns the patterns of the plans that a notch.toml governs.
func Patterns(c *config.Config) []string {
	if c.Plans == nil {
		return plan.Patterns()
	}
	return c.Plans
}

// globs returns git's globs for notch.toml and every file that the rules can judge under the patterns.
func globs(patterns []string) []string {
	list := []string{config.FileName}
	for _, pattern := range patterns {
		folder := path.Dir(pattern)
		// git knows no braces, and they may hold a slash.
		if brace := strings.IndexByte(pattern, '{'); brace >= 0 {
			base, _ := doublestar.SplitPattern(pattern[:brace] + "*")
			folder = path.Join(base, "**")
		}
		if folder != "." && folder != "**" {
			list = append(list, strings.TrimSuffix(folder, "/**")+"/**")
			continue
		}
		// The whole repository would match, so name the state files themselves.
		anywhere := plan.Locate("**/tasks.md")
		list = append(list, path.Join(folder, "*.md"), anywhere.Discoveries(),
			anywhere.JournalDir()+"/**", anywhere.LogDir()+"/**", anywhere.ReviewDir()+"/**")
		if path.Ext(pattern) != ".md" {
			list = append(list, path.Join(folder, "*"))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// mayHoldState returns a filter for folders that may contain state files: those above or below a pattern's fixed
// prefix.
func mayHoldState(patterns []string) func(folder string) bool {
	var bases []string
	for _, pattern := range patterns {
		base, _ := doublestar.SplitPattern(pattern)
		bases = append(bases, base+"/")
	}
	return func(folder string) bool {
		folder += "/"
		return slices.ContainsFunc(bases, func(base string) bool {
			return base == "./" || strings.HasPrefix(base, folder) || strings.HasPrefix(folder, base)
		})
	}
}
