package message

import (
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/plan"
)

const (
	planKey  = "Notch-Plan"
	taskKey  = "Notch-Task"
	proofKey = "Notch-Proof"
)

// withTrailers ends text with the work's trailers. They join those that it has, and replace any of notch's.
func (w Work) withTrailers(text string) string {
	all := withoutOwnTrailers(strings.Split(text, "\n"))
	if !endsInTrailers(all) {
		all = append(all, "")
	}
	all = append(all, trailer(planKey, w.Plan))
	for _, task := range w.Tasks {
		all = append(all, trailer(taskKey, string(task.ID)))
		if task.Proof != "" {
			all = append(all, trailer(proofKey, task.Proof))
		}
	}
	return strings.Join(all, "\n")
}

// trailer folds a value that is too long for a line.
func trailer(key, value string) string {
	key += ": "
	return key + strings.Join(lines(prose.Squeeze(value), longestLine-len(key)), "\n ")
}

func withoutOwnTrailers(all []string) []string {
	kept := []string{all[0]}
	dropping := false
	for _, line := range all[1:] {
		key, _, _ := strings.Cut(line, ":")
		isKey := func(own string) bool { return strings.EqualFold(own, strings.TrimRight(key, " \t")) }
		dropping = dropping && continues(line) || slices.ContainsFunc([]string{planKey, taskKey, proofKey}, isKey)
		if !dropping {
			kept = append(kept, line)
		}
	}
	for len(kept) > 1 && isBlank(kept[len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	return kept
}

// endsInTrailers follows git: the last paragraph, unless it is the first, holds only trailers,
// or is a quarter trailers with a line that git itself writes.
func endsInTrailers(all []string) bool {
	first := len(all)
	for first > 0 && !isBlank(all[first-1]) {
		first--
	}
	if first == 0 {
		return false
	}
	isTrailer := regexp.MustCompile(`^[A-Za-z0-9-]+[ \t]*:`).MatchString
	trailers, others := 0, 0
	byGit, inTrailer := false, false
	for _, line := range all[first:] {
		switch {
		case strings.HasPrefix(line, "Signed-off-by: "), strings.HasPrefix(line, "(cherry picked from commit "):
			byGit, inTrailer = true, true
			trailers++
		case isTrailer(line):
			inTrailer = true
			trailers++
		case !inTrailer || !continues(line):
			inTrailer = false
			others++
		}
	}
	return others == 0 || byGit && trailers*3 >= others
}

func continues(line string) bool { return !isBlank(line) && (line[0] == ' ' || line[0] == '\t') }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// IsOfTask reports whether a message is that of the task's own commit, and not one that a squash has made of several.
func IsOfTask(text string, id plan.ID) bool {
	all := strings.Split(text, "\n")
	own := slices.Index(all, trailer(taskKey, string(id)))
	listsCommits := len(all) > 2 && strings.HasPrefix(all[2], "* ")
	return own > 0 && !listsCommits && !slices.ContainsFunc(all[own:], isBlank) && strings.Count(text, taskKey+":") == 1
}
