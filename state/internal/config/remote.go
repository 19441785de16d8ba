package config

import (
	"regexp"
	"strings"
	"unicode"
)

// remoteName decodes the name of a git remote, which must not pass for an option.
func remoteName(n node) (string, error) {
	name, err := text(n)
	name = strings.TrimSpace(name)
	if strings.HasPrefix(name, "-") || strings.ContainsAny(name, ":\\") || strings.ContainsFunc(name, unicode.IsSpace) {
		return "", n.errorf("has %q, which is not the name of a remote", name).
			WithFix("give a name that `git remote` lists, such as \"origin\"")
	}
	return name, err
}

// refPrefix decodes the namespace of refs in which claims are stored. It must lie below one such as refs/heads, so that
// it holds nothing else.
func refPrefix(n node) (string, error) {
	prefix, err := text(n)
	prefix = strings.TrimRight(strings.TrimSpace(prefix), "/")
	if err == nil && !regexp.MustCompile(`^refs(/\w[\w-]*){2,}$`).MatchString(prefix) {
		return "", n.errorf("has %q, which is not a folder of refs that claims can have to themselves", prefix).
			WithFix(`write it like "refs/heads/notch-claims"`)
	}
	return prefix, err
}
