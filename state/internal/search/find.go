package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLines = 3
	// lineWidth is in characters.
	lineWidth = 160
)

// Line is a line of a log. Number counts from 1.
type Line struct {
	Number int
	Text   string
}

// Hit is a log that holds every word.
type Hit struct {
	Log
	// Lines are the first few that match, each clipped around its match. A line
	// with a word that those before it lack is kept in preference to others.
	Lines []Line
}

// Find returns the logs that hold every word, as literal text in any letter case.
// Words in the summary count most, then those in the files, then repeats. Equals
// keep their order. Blank words are ignored, and no words find nothing.
func Find(logs []Log, words []string) []Hit {
	var wanted []string
	for _, word := range words {
		word = fold(strings.TrimSpace(word))
		if word != "" && !slices.Contains(wanted, word) {
			wanted = append(wanted, word)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var hits []ranked[Hit]
	for _, log := range logs {
		text := fold(log.text)
		if !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }) {
			hits = append(hits, ranked[Hit]{Hit{log, matchingLines(log.text, wanted)}, weigh(log, text, wanted)})
		}
	}
	return bestFirst(hits)
}

func weigh(log Log, text string, words []string) float64 {
	summary := fold(log.Summary)
	files := fold(strings.Join(log.Files, "\n"))
	score := 0
	for _, word := range words {
		score += min(strings.Count(text, word), 5)
		if strings.Contains(summary, word) {
			score += 10
		}
		if strings.Contains(files, word) {
			score += 5
		}
	}
	return float64(score)
}

func matchingLines(text string, words []string) []Line {
	var fresh, repeats []Line
	unseen := slices.Clone(words)
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		folded := fold(line)
		holds := func(word string) bool { return strings.Contains(folded, word) }
		around := func(word string) Line {
			before, _, _ := strings.Cut(folded, word)
			at := utf8.RuneCountInString(before)
			return Line{number, clip(line, at-lineWidth/4, lineWidth)}
		}
		if i := slices.IndexFunc(unseen, holds); i >= 0 {
			fresh = append(fresh, around(unseen[i]))
			unseen = slices.DeleteFunc(unseen, holds)
		} else if i := slices.IndexFunc(words, holds); i >= 0 && len(repeats) < maxLines {
			repeats = append(repeats, around(words[i]))
		}
		if len(unseen) == 0 && len(fresh)+len(repeats) >= maxLines {
			break
		}
	}
	lines := slices.Concat(fresh, repeats)
	lines = lines[:min(len(lines), maxLines)]
	slices.SortFunc(lines, func(a, b Line) int { return a.Number - b.Number })
	return lines
}

// fold removes letter case and keeps the number of characters.
func fold(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

// clip returns width characters of s, from start or as near to it as fills them, and marks each cut.
func clip(s string, start, width int) string {
	runes := []rune(s)
	start = max(0, min(start, len(runes)-width))
	end := min(start+width, len(runes))
	s = string(runes[start:end])
	if start > 0 {
		s = "…" + s
	}
	if end < len(runes) {
		s += "…"
	}
	return s
}

type ranked[T Hit | Match] struct {
	result T
	score  float64
}

func bestFirst[T Hit | Match](all []ranked[T]) []T {
	slices.SortStableFunc(all, func(a, b ranked[T]) int { return cmp.Compare(b.score, a.score) })
	var results []T
	for _, r := range all {
		results = append(results, r.result)
	}
	return results
}
