package search

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	// minWeight is the weight of shared terms that relates a log without a shared file.
	minWeight = 3.0
	// fileWeight lets one rare file outweigh any number of words.
	fileWeight = 10.0
	// maxWords bounds Match.SharedWords.
	maxWords = 6
	// maxNames keeps the comparison of terms with names linear.
	maxNames = 100
	// fewLogs is the number of logs that may always share a distinctive term, however few logs there are in all.
	fewLogs = 2
)

// Match is a log that is relevant to a task.
type Match struct {
	Log
	// SharedFiles are the log's. SharedWords are the most distinctive few, as the task spells them.
	SharedFiles, SharedWords []string
}

// Related returns up to most logs that list one of files, or share distinctive
// words with text, best first. A file may be a pattern, or a folder ending in "/".
// One shared identifier or path is enough; ordinary words count only several together.
func Related(logs []Log, files []string, text string, most int) []Match {
	wanted := termsOf(text)
	matches := make([]Match, len(logs))
	shared := make([][]term, len(logs))
	// These count the logs that have each.
	byFile, byTerm := map[string]int{}, map[string]int{}
	for i, log := range logs {
		matches[i] = Match{Log: log, SharedFiles: sharedFiles(log.Files, files)}
		for _, file := range matches[i].SharedFiles {
			byFile[file]++
		}
		shared[i] = sharedTerms(log, wanted)
		for _, t := range shared[i] {
			byTerm[t.key]++
		}
	}
	var found []ranked[Match]
	for i, match := range matches {
		var weight float64
		match.SharedWords, weight = distinctive(withoutRedundant(shared[i], match.SharedFiles), byTerm, len(logs))
		if len(match.SharedFiles) == 0 && weight < minWeight {
			continue
		}
		score := fileWeight * weight / (weight + fileWeight)
		for _, file := range match.SharedFiles {
			score += fileWeight / math.Sqrt(float64(byFile[file]))
		}
		found = append(found, ranked[Match]{match, score})
	}
	best := bestFirst(found)
	return best[:max(0, min(most, len(best)))]
}

func sharedFiles(listed, wanted []string) []string {
	var shared []string
	for _, file := range listed {
		if slices.ContainsFunc(wanted, func(want string) bool { return covers(cleanPath(want), file) }) {
			shared = append(shared, file)
		}
	}
	return shared
}

// covers reports whether a task's file, folder or pattern and a log's file or folder overlap.
func covers(want, file string) bool {
	within := func(file, folder string) bool {
		return strings.HasSuffix(folder, "/") && strings.HasPrefix(file, folder)
	}
	return want == file || within(file, want) || within(want, file) ||
		strings.ContainsAny(want, "*{") && doublestar.MatchUnvalidated(want, file)
}

// sharedTerms returns those of wanted that the log has, each with the weight that it has there.
func sharedTerms(log Log, wanted []term) []term {
	keys := func(text string) map[string]bool {
		set := map[string]bool{}
		scanTerms(text, func(t term) { set[t.key] = true })
		return set
	}
	has := keys(log.narrative)
	inSummary := keys(log.Summary)
	// A file gives its path and its name, but not the words of its folders.
	for _, file := range log.Files {
		if name := path.Base(file); name != "tasks.md" {
			has[fold(file)] = true
			has[fold(name)] = true
			has[fold(strings.TrimSuffix(name, path.Ext(name)))] = true
		}
	}
	var shared []term
	for _, t := range wanted {
		if has[t.key] {
			if t.weight < minWeight && !inSummary[t.key] {
				t.weight /= 2
			}
			shared = append(shared, t)
		}
	}
	return shared
}

// withoutRedundant drops each term that says no more than a shared file or a longer shared name, as a file's stem does.
func withoutRedundant(terms []term, files []string) []term {
	var names []string
	for _, t := range terms {
		if t.weight == nameWeight && len(names) < maxNames {
			names = append(names, t.key)
		}
	}
	paths := fold(strings.Join(files, "\n"))
	return slices.DeleteFunc(terms, func(t term) bool {
		return strings.Contains(paths, t.key) ||
			slices.ContainsFunc(names, func(name string) bool { return name != t.key && strings.Contains(name, t.key) })
	})
}

// distinctive drops the terms that many of the logs have. It returns the best of the rest, and the weight of them all.
func distinctive(terms []term, logsWith map[string]int, logs int) (words []string, weight float64) {
	terms = slices.DeleteFunc(terms, func(t term) bool {
		share := logs / 4
		if t.weight >= minWeight {
			share = logs / 2
		}
		return logsWith[t.key] > max(fewLogs, share)
	})
	slices.SortStableFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), logsWith[a.key]-logsWith[b.key])
	})
	for _, t := range terms {
		weight += t.weight
		if len(words) < maxWords {
			words = append(words, t.text)
		}
	}
	return words, weight
}
