package message

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/config"
)

// conventional words the work as a Conventional Commit. A title that names a type keeps it.
func (w Work) conventional(settings config.Settings) string {
	prefix, subject := splitType(w.title())
	if prefix == "" || len(prefix) > longestLine/2 {
		subject = w.title()
		prefix = changeType(subject, w.Changed, settings) + ": "
	}
	if strings.Trim(subject, ". ") == "" {
		subject = w.fill("finish {plan} {task}")
	}
	return fitted(prefix, uncapitalized(subject))
}

// splitType parts a subject such as "fix(parser): read tabs" after its space. The prefix is "" if it names no type.
func splitType(subject string) (prefix, rest string) {
	const pattern = `^(?i)(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)((?:\([^()]+\))?!?: )(.*)`
	parts := regexp.MustCompile(pattern).FindStringSubmatch(subject)
	if parts == nil {
		return "", subject
	}
	return strings.ToLower(parts[1]) + parts[2], parts[3]
}

// uncapitalized makes a subject open with no capital. A name such as API or GitHub keeps its spelling, after a verb.
func uncapitalized(subject string) string {
	first, size := utf8.DecodeRuneInString(subject)
	if !unicode.In(first, unicode.Upper, unicode.Title, unicode.Lower) || unicode.ToUpper(first) != first {
		return subject
	}
	rest, _, _ := strings.Cut(subject[size:], " ")
	lower := unicode.ToLower(first)
	if lower == first || strings.ContainsFunc(rest, unicode.IsUpper) {
		return "implement " + subject
	}
	return string(lower) + subject[size:]
}

// changeType goes by the files where they are all of one kind, and otherwise by the title's verb.
func changeType(title string, changed []string, settings config.Settings) string {
	only := func(is func(string) bool) bool {
		return !slices.ContainsFunc(changed, func(name string) bool { return !is(name) && !isDocument(name) })
	}
	switch {
	case len(changed) == 0:
		return "chore"
	case only(isDocument):
		return "docs"
	case only(settings.IsTest):
		return "test"
	case only(isPipeline):
		return "ci"
	}
	verb, _, _ := strings.Cut(strings.ToLower(title), " ")
	switch strings.Trim(verb, ":*_") {
	case "fix", "bug", "bugfix", "hotfix", "repair", "correct", "mend", "resolve", "prevent":
		return "fix"
	case "refactor", "rename", "extract", "move", "simplify", "restructure", "reorganize", "split", "clean", "tidy":
		return "refactor"
	case "optimize", "optimise", "speed":
		return "perf"
	case "bump", "upgrade", "pin":
		return "build"
	case "format", "reformat":
		return "style"
	case "document":
		return "docs"
	case "test":
		return "test"
	}
	return "feat"
}

func isDocument(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, strings.ToLower(path.Ext(name))) ||
		strings.HasPrefix(name, "docs/")
}

func isPipeline(name string) bool {
	places := []string{".github/workflows/", ".gitlab-ci.yml", ".circleci/", ".buildkite/", "Jenkinsfile"}
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(name, place) })
}
