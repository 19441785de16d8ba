package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// AddPlans returns data with the pattern at the end of plans, which it must have, and
// every other byte kept, or an error if that cannot be done.
func AddPlans(data []byte, pattern string) ([]byte, error) {
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	want := &Config{Plans: append(slices.Clone(old.Plans), pattern), shared: old.shared, overrides: old.overrides}
	root, _ := load(data)
	plans, _ := root.child("plans")
	for _, edited := range source(data).appended(plans.line(), quote(pattern)) {
		if got, err := Parse([]byte(edited)); err == nil && reflect.DeepEqual(got, want) {
			return []byte(edited), nil
		}
	}
	return nil, errorAt(plans.line(), "cannot add to plans %s", obstacle(data)).
		WithFix("edit %s by hand: add \"%s\" to plans", FileName, shell.Prose(pattern))
}

// SetPlans returns data, which has no plans, with those patterns under it and every other byte kept.
func SetPlans(data []byte, patterns []string) ([]byte, error) {
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	want := &Config{Plans: patterns, shared: old.shared, overrides: old.overrides}
	src := source(data)
	edited := []byte(src.withLine(src.afterOpeningComments(), plansLine(patterns)))
	if got, err := Parse(edited); err == nil && reflect.DeepEqual(got, want) {
		return edited, nil
	}
	return nil, errorAt(1, "cannot set plans %s. It needs: %s", obstacle(data), printable(plansLine(patterns))).
		WithFix("edit %s by hand", FileName)
}

func plansLine(patterns []string) string {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = quote(pattern)
	}
	return "plans = [" + strings.Join(quoted, ", ") + "]"
}

// appended returns candidate edits that add quoted to a list: one for each quote and each opening bracket from line on.
func (s source) appended(line int, quoted string) []string {
	const most = 256 // each edit is parsed
	var edits []string
	for i := s.offset(line); i < len(s) && len(edits) < most; i++ {
		switch s[i] {
		case '"', '\'':
			edits = append(edits, s.splice(i+1, i+1, ", "+quoted))
		case '[':
			edits = append(edits, s.splice(i+1, i+1, quoted))
		}
	}
	return edits
}
