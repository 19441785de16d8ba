package config

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// cleanPath decodes a path written for any system into a clean one with slashes.
func cleanPath(n node) (string, error) {
	s, err := text(n)
	switch {
	case err != nil:
		return "", n.errorf("must hold paths, as text").WithFix("put each path in quotes")
	case strings.TrimSpace(s) == "":
		return "", n.errorf("has an empty path").WithFix("name a path, or remove it from %s", FileName)
	case strings.ContainsFunc(s, unicode.IsControl):
		// In double quotes, the \t of specs\tasks.md is a tab.
		return "", n.errorf("has a control character in %q", s).WithFix("separate folders with /")
	case s == "~" || strings.HasPrefix(s, "~/"):
		return "", n.errorf("has %q, but ~ is not expanded", s).WithFix("write the path relative to the repository")
	}
	clean := path.Clean(strings.ReplaceAll(s, `\`, "/"))
	if slices.Contains(strings.Split(strings.ToLower(clean), "/"), ".git") {
		return "", n.errorf("has %q, which is inside .git", s).WithFix("name a path outside .git")
	}
	return clean, nil
}

func worktreeDir(n node) (string, error) {
	dir, err := cleanPath(n)
	if dir == "." {
		return "", n.errorf("is the repository itself").WithFix(`name a folder of its own, such as ".worktrees"`)
	}
	return dir, err
}

// pathInside decodes a relative path that stays inside the folder described by base.
func pathInside(n node, base string) (string, error) {
	p, err := cleanPath(n)
	hasDrive := len(p) > 2 && p[1:3] == ":/"
	if path.IsAbs(p) || hasDrive || p == ".." || strings.HasPrefix(p, "../") {
		return "", n.errorf("has %q, which is not a path inside %s", p, base).WithFix("write it relative to %s", base)
	}
	return p, err
}

func document(n node) (string, error) {
	return pathInside(n, "the plan's folder")
}

func folderInside(n node) (string, error) {
	return pathInside(n, "the repository")
}

func pattern(n node) (string, error) {
	p, err := pathInside(n, "the repository")
	if err == nil && !doublestar.ValidatePattern(p) {
		return "", n.errorf("has the malformed pattern %q", p).WithFix("close every [ and { in it")
	}
	return p, err
}

// planPattern decodes a pattern of plan files. One that names folders stands for their tasks.md.
func planPattern(n node) (string, error) {
	p, err := pattern(n)
	if err != nil {
		return "", err
	}
	if namesFiles(p) {
		return p, nil
	}
	return path.Join(p, "tasks.md"), nil
}

func namesFiles(pattern string) bool {
	lower := strings.ToLower(pattern)
	extension := path.Ext(strings.TrimRight(lower, "}"))
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".txt"}, extension) ||
		strings.Contains(path.Base(lower), ".{md")
}

// FilePattern returns the pattern of a single file in a form that the plans key does not take for a folder.
func FilePattern(pattern string) string {
	if namesFiles(pattern) {
		return pattern
	}
	return pattern + "{,.md}"
}
