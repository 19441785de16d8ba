// Package sparse owns sparse checkouts: which files one leaves out, and widening it to keep them.
package sparse

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/git"
)

// LeftOut returns those of the files, whether or not they exist, that a sparse checkout leaves out. git deletes
// such a file from the working tree at any merge. It starts no process unless some pattern would leave one out.
func LeftOut(ctx context.Context, c git.Checkout, files []string) []string {
	text, err := os.ReadFile(filepath.Join(c.GitDir, "info", "sparse-checkout"))
	if err != nil {
		return nil
	}
	patterns := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	out := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return takesIn(patterns, file) })
	if len(out) == 0 || !enabled(ctx, c, "core.sparseCheckout") {
		return nil
	}
	return out
}

func enabled(ctx context.Context, c git.Checkout, key string) bool {
	value, _ := c.Config().Get(ctx, key, "--type=bool")
	return value == "true"
}

// takesIn reports whether the patterns include the file. As in git, the last pattern that matches the file decides, or
// else the last that matches the nearest folder above it.
func takesIn(patterns []string, file string) bool {
	braces := strings.NewReplacer("{", `\{`, "}", `\}`)
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		for _, line := range slices.Backward(patterns) {
			pattern, negated := strings.CutPrefix(strings.TrimRight(line, " "), "!")
			pattern, foldersOnly := strings.CutSuffix(pattern, "/")
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			matches, _ := doublestar.Match(braces.Replace(strings.TrimPrefix(pattern, "/")), name)
			if matches && line[0] != '#' && (!foldersOnly || name != file) {
				return !negated
			}
		}
	}
	return false
}

// Widening returns the arguments of git that make a sparse checkout take the files' folders in.
func Widening(ctx context.Context, c git.Checkout, files []string) []string {
	cone := enabled(ctx, c, "core.sparseCheckoutCone")
	var additions []string
	for _, file := range files {
		switch folder := path.Dir(file); {
		case cone:
			additions = append(additions, folder)
		case folder == ".":
			additions = append(additions, git.IgnoreRule(file))
		default:
			additions = append(additions, git.IgnoreRule(folder)+"/*")
		}
	}
	slices.Sort(additions)
	return append([]string{"sparse-checkout", "add", "--skip-checks", "--"}, slices.Compact(additions)...)
}

// TakeIn widens a sparse checkout, where that is needed for it to keep the files.
func TakeIn(ctx context.Context, c git.Checkout, files []string) error {
	for batch := range slices.Chunk(LeftOut(ctx, c, files), 500) {
		if err := c.Command(Widening(ctx, c, batch)...).WithoutHooks().Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
