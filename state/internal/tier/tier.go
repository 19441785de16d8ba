// Package tier owns the estimate of how hard a task is: its score, the class
// of model that the score asks for, and its domain. It is pure.
package tier

import "strings"

// Tier is a class of model. notch.toml maps each to a model's name.
type Tier string

// The tiers, from the cheapest up.
const (
	Haiku  Tier = "haiku"
	Sonnet Tier = "sonnet"
	Opus   Tier = "opus"
)

// Top is the tier of reviews and of planning.
const Top = Opus

// Raised returns the next tier up. The top one stays as it is.
func (t Tier) Raised() Tier {
	if t == Haiku {
		return Sonnet
	}
	return Top
}

// Size is what a score is made from.
type Size struct {
	Title        string
	Files        int // not negative
	Domains      int // fewer than 1 count as 1
	Architecture bool
}

// Points are the parts of a score.
type Points struct {
	Files, Domains, Architecture, Keywords int
}

// Assessment says how hard a task is, and why.
type Assessment struct {
	Score    int // 0 to 100
	Tier     Tier
	Points   Points
	Keywords []string // those found in the title
	// Domain is the one that most of the files are in, and Domains are all of theirs. Only Assess sets them.
	Domain  Domain
	Domains []Domain
}

// Assess scores a task by its title and the slash paths that it declares.
func Assess(title string, files []string, architecture bool) Assessment {
	main, all := domainsOf(files)
	a := Score(Size{Title: title, Files: len(files), Domains: len(all), Architecture: architecture})
	a.Domain = main
	a.Domains = all
	return a
}

// Score scores a task of which only the size is known.
func Score(size Size) Assessment {
	a := Assessment{Keywords: keywordsIn(size.Title)}
	a.Points = Points{
		Files:    5 * min(size.Files, 8),
		Domains:  15 * min(max(size.Domains, 1)-1, 2),
		Keywords: 5 * min(len(a.Keywords), 2),
	}
	if size.Architecture {
		a.Points.Architecture = 25
	}
	a.Score = min(100, a.Points.Files+a.Points.Domains+a.Points.Architecture+a.Points.Keywords)
	switch {
	case a.Score <= 30:
		a.Tier = Haiku
	case a.Score <= 60:
		a.Tier = Sonnet
	default:
		a.Tier = Opus
	}
	return a
}

// keywordsIn finds a keyword inside a longer word too, so "OAuth" holds two.
func keywordsIn(title string) []string {
	const keywords = "redesign refactor migrate auth security encrypt accessibility a11y aria wcag " +
		"graphql docker container migration schema orm jwt oauth csrf"
	title = strings.ToLower(title)
	var found []string
	for word := range strings.FieldsSeq(keywords) {
		if strings.Contains(title, word) {
			found = append(found, word)
		}
	}
	return found
}
