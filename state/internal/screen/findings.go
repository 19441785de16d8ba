package screen

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/risky"
)

// InOrder sorts findings by path, and keeps one for each.
func InOrder(findings []risky.Finding) []risky.Finding {
	slices.SortStableFunc(findings, func(a, b risky.Finding) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(findings, func(a, b risky.Finding) bool { return a.Path == b.Path })
}

// List names findings for a message.
func List(findings []risky.Finding) string {
	texts := make([]string, len(findings))
	for i, finding := range findings {
		texts[i] = finding.String()
	}
	return prose.List(texts, MostNamed)
}

// MostNamed is how many files one refusal names.
const MostNamed = 40
