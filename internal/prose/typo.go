package prose

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// IsTypoOf reports whether a word is more likely a mistyping of known than a word of its own: it differs in letter
// case, by one letter, in the order of two, or, if it is long, by two letters.
func IsTypoOf(word, known string) bool {
	const long = 7
	sorted := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	word = strings.ToLower(word)
	distance := levenshtein.ComputeDistance(word, known)
	return distance <= 1 || distance == 2 && (len(known) >= long || slices.Equal(sorted(word), sorted(known)))
}
