package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Tiers counts the tasks of each tier, from the simplest up.
func Tiers(rows []query.TierRow) string {
	var order []state.Tier
	tasks := map[state.Tier]int{}
	byScore := func(a, b query.TierRow) int { return cmp.Compare(a.Score, b.Score) }
	for _, row := range slices.SortedFunc(slices.Values(rows), byScore) {
		tasks[row.Tier]++
		if tasks[row.Tier] == 1 {
			order = append(order, row.Tier)
		}
	}
	counts := make([]string, len(order))
	for i, tier := range order {
		counts[i] = fmt.Sprintf("%d %s", tasks[tier], tier)
	}
	return strings.Join(counts, ", ")
}
