package main

import (
	"fmt"
	"io"
)

// mostKiB is the memory that no command of notch's may reach: 100 MB.
const mostKiB = 100_000_000 / 1024

// printGrowth judges how notch's time and memory grow between the two largest sizes at which they were measured.
func printGrowth(out io.Writer, finished []results) {
	fmt.Fprintln(out, "\n| Work | Size | Times the size | Times as long | Times the memory | Memory |")
	fmt.Fprintln(out, "|---|--:|--:|--:|--:|--:|")
	for _, r := range finished {
		for _, v := range r.variants {
			sizes := r.sizesWithMemory(v)
			if v.needs != "" || len(sizes) < 2 {
				continue
			}
			small, large := sizes[len(sizes)-2], sizes[len(sizes)-1]
			grown := judgeGrowth(float64(large)/float64(small),
				r.measurements[cell{v.name, small}], r.measurements[cell{v.name, large}])
			fmt.Fprintf(out, "| %s | %s %s | %s |\n", v.name, number("%.0f", float64(large)), r.unit, grown)
		}
	}
}

func (r results) sizesWithMemory(v variant) []int {
	var sizes []int
	for _, size := range r.sizes {
		if r.measurements[cell{v.name, size}].kiB > 0 {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// judgeGrowth returns the last four columns of a row.
func judgeGrowth(job float64, small, large measurement) string {
	// Work that is in step with the job measures a little above it as often as below.
	const noise = 1.2
	slower := float64(large.median()) / float64(small.median())
	larger := float64(large.kiB) / float64(small.kiB)
	return fmt.Sprintf("%.0f | %.1f%s | %.1f%s | %.0f MiB%s", job,
		slower, missedIf(slower > job*noise), larger, missedIf(larger > job),
		float64(large.kiB)/1024, missedIf(large.kiB >= mostKiB))
}

func missedIf(missed bool) string {
	if missed {
		return " (**missed**)"
	}
	return ""
}
